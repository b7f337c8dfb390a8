//! What a bot can do in every game.
#![allow(dead_code)] // a bot need not use it all

pub mod connection;
pub mod json;

use json::{Json, Wire};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::Mutex;
use std::time::Instant;

struct Turn {
    began: Option<Instant>,
    waited_before: f64,
    seconds: f64,
    bank: f64,
    cpu_paid: f64,
    last_name: String,
    is_new: bool,
}

impl Turn {
    /// Returns its own seconds that are left, which are below 0 once it draws on the bank.
    fn left(&self) -> f64 {
        let wall = self.began.map_or(0.0, |at| at.elapsed().as_secs_f64());
        self.seconds - wall + waited() - self.waited_before
    }
}

static TURN: Mutex<Turn> = Mutex::new(Turn {
    began: None,
    waited_before: 0.0,
    seconds: 0.0,
    bank: 0.0,
    cpu_paid: f64::INFINITY, // starting up is not charged
    last_name: String::new(),
    is_new: false,
});
static READ_PARAMS: Mutex<Vec<String>> = Mutex::new(Vec::new());
static REPORTED: Mutex<Option<Vec<String>>> = Mutex::new(None);

thread_local! {
    static PARAMS: Json = Json::parse(&env("JUDGER_PARAMS", "{}"));
    static SEED: u64 = env("JUDGER_SEED", "0").parse().unwrap_or(0);
}

/// Returns the seconds that are left on your clock.
pub fn time_left() -> f64 {
    TURN.lock().unwrap().left().max(0.0)
}

/// Returns the seconds in your bank, which pays for the time after your clock's own.
pub fn bank_left() -> f64 {
    let turn = TURN.lock().unwrap();
    (turn.bank + turn.left().min(0.0)).max(0.0)
}

/// Says whether the newest message started a clock.
pub fn is_new_turn() -> bool {
    TURN.lock().unwrap().is_new
}

/// Returns this bot's seed, which repeats with the match's.
pub fn seed() -> u64 {
    SEED.with(|seed| *seed)
}

/// Returns the next random number from the seed, by SplitMix64.
pub fn random() -> u64 {
    static DRAWN: AtomicU64 = AtomicU64::new(1);
    let count = DRAWN.fetch_add(1, Ordering::Relaxed);
    let mut bits = seed().wrapping_add(count.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Returns a random item.
pub fn choose<T: Clone>(items: &[T]) -> T {
    items[(random() % items.len() as u64) as usize].clone()
}

/// Returns the index of the first item that is `None`.
pub fn first_empty<T>(items: &[Option<T>]) -> i64 {
    items.iter().take_while(|item| item.is_some()).count() as i64
}

/// Highlights a cell in the replay, such as `&[7]` or `&[x, y]`. `color` is a CSS colour.
pub fn mark(cell: &[i64], label: &str, color: &str) {
    let place = match cell {
        [number] => number.to_json(),
        _ => cell.to_vec().to_json(),
    };
    let (label, color) = (Json::string(label), Json::string(color));
    tell(vec![("mark", place), ("label", label), ("color", color)]);
}

/// Shows a line of text beside the board during this round.
pub fn note(text: &str) {
    tell(vec![("note", Json::string(text))]);
}

/// A type that a parameter can have.
pub trait Param: Sized {
    const KIND: &'static str;
    fn parse(text: &str) -> Option<Self>;
    /// Gives the number at which `judger tune` starts, and whether it is whole.
    fn start(&self) -> Option<(f64, bool)>;
}

macro_rules! number_params {
    ($kind:expr, $whole:expr, $($type:ty)*) => {$(
        impl Param for $type {
            const KIND: &'static str = $kind;
            fn parse(text: &str) -> Option<Self> {
                text.strip_suffix(".0").unwrap_or(text).parse().ok()
            }
            fn start(&self) -> Option<(f64, bool)> {
                Some((self.to_string().parse().ok()?, $whole))
            }
        }
    )*};
}
number_params!("a whole number that fits its type", true, i32 i64 u32 u64 usize);
number_params!("a number", false, f32 f64);

impl Param for bool {
    const KIND: &'static str = "true or false";
    fn parse(text: &str) -> Option<Self> {
        match text.to_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
    fn start(&self) -> Option<(f64, bool)> {
        Some((u8::from(*self).into(), true))
    }
}

impl Param for String {
    const KIND: &'static str = "text";
    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
    fn start(&self) -> Option<(f64, bool)> {
        None
    }
}

/// Returns the value that this bot was given for `name`, or else `default`.
pub fn param<T: Param>(name: &str, default: T) -> T {
    let text = match PARAMS.with(|params| params.at(name).clone()) {
        Json::Null => return default,
        Json::String(text) => text,
        other => other.dump(),
    };
    let mut read = READ_PARAMS.lock().unwrap();
    if !read.iter().any(|other| other == name) {
        read.push(name.into());
        if let Some((start, whole)) = default.start() {
            tell(vec![
                ("param", Json::string(name)),
                ("default", Json::Literal(start.to_string())),
                ("whole", whole.to_json()),
            ]);
        }
    }
    let kind = T::KIND;
    match T::parse(&text) {
        Some(value) => value,
        None => fail(&format!(
            "The parameter {name} must be {kind}, but is {text}."
        )),
    }
}

/// Starts a clock, unless the turn has a name and is the same as the last. `game::run` calls this.
pub fn start_turn(seconds: f64, bank: f64, name: &str) {
    let mut turn = TURN.lock().unwrap();
    turn.is_new = name.is_empty() || name != turn.last_name;
    if turn.is_new {
        turn.began = Some(Instant::now());
        turn.waited_before = waited();
        let scale: f64 = env("JUDGER_TIME_SCALE", "1").parse().unwrap_or(1.0);
        turn.seconds = seconds * scale;
        turn.bank = bank * scale;
        // What was used between turns goes on this clock.
        turn.seconds -= (cpu_seconds() - turn.cpu_paid).max(0.0);
    }
    if !name.is_empty() {
        turn.last_name = name.into();
    }
}

/// Notes that a message has been dealt with. `game::run` calls this.
pub fn end_message() {
    let mut turn = TURN.lock().unwrap();
    turn.is_new = false;
    turn.cpu_paid = cpu_seconds();
}

/// Returns the CPU time of all threads. On Windows, a clock is plain wall time.
fn cpu_seconds() -> f64 {
    extern "C" {
        fn clock() -> std::os::raw::c_long;
    }
    if cfg!(windows) {
        return 0.0;
    }
    // SAFETY: C's `clock` takes nothing, and POSIX makes it count microseconds.
    unsafe { clock() as f64 / 1e6 }
}

/// Keeps the judger told which parameters were never asked for, as their names may be misspelt.
fn report_unread_params() {
    let mut unread: Vec<String> = PARAMS.with(Json::keys);
    if unread.is_empty() {
        return;
    }
    unread.retain(|name| !READ_PARAMS.lock().unwrap().contains(name));
    if REPORTED.lock().unwrap().replace(unread.clone()).as_ref() != Some(&unread) {
        tell(vec![("unread_params", unread.to_json())]);
    }
}

/// Reads the total wait for a core, which our judger keeps in a file.
fn waited() -> f64 {
    let bytes = std::fs::read(env("JUDGER_WAITED", "")).unwrap_or_default();
    let number = bytes.get(..8).and_then(|first| first.try_into().ok());
    number.map_or(0.0, f64::from_ne_bytes)
}

fn env(name: &str, default: &str) -> String {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.unwrap_or_else(|| default.into())
}

fn tell(fields: Vec<(&str, Json)>) {
    let line = format!("@judger {}\n", Json::object(fields).dump());
    eprint!("{line}");
}

fn fail(problem: &str) -> ! {
    eprintln!("{problem}");
    std::process::exit(1)
}
