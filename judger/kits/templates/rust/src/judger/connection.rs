//! Reads and sends a bot's messages, with lengths or as lines, whichever the judger asks for.

use std::fs::File;
use std::io::{stdin, stdout, Read, Write};
use std::process::exit;

pub struct Connection {
    frames: File,
    in_lines: bool,
}

impl Connection {
    /// Keeps the real stdout for messages, and sends all that is printed to stderr.
    pub fn open() -> Self {
        let frames = claim_stdout();
        let in_lines = std::env::var("JUDGER_FRAMING").as_deref() == Ok("lines");
        Self { frames, in_lines }
    }

    /// Waits for the next message. When the match is over, the bot ends here, quietly.
    pub fn read_text(&mut self) -> String {
        if self.in_lines {
            return read_line();
        }
        match read(6).parse() {
            Ok(length) => read(length),
            Err(_) => super::fail("This is a bot. Play it with `judger match`."),
        }
    }

    pub fn send_text(&mut self, text: &str) {
        // Prints go first, so that the log files them under the round that made them.
        let _ = stdout().flush();
        super::report_unread_params();
        let frame = if self.in_lines {
            [text.as_bytes(), b"\n"].concat()
        } else {
            [&(text.len() as u32).to_be_bytes(), text.as_bytes()].concat()
        };
        if self.frames.write_all(&frame).is_err() {
            exit(0);
        }
    }
}

fn read_line() -> String {
    let mut line = String::new();
    if stdin().read_line(&mut line).is_err() || line.pop() != Some('\n') {
        exit(0);
    }
    line
}

fn read(count: usize) -> String {
    let mut bytes = vec![0; count];
    if stdin().read_exact(&mut bytes).is_err() {
        exit(0);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(unix)]
fn claim_stdout() -> File {
    use std::os::unix::io::FromRawFd;
    extern "C" {
        fn dup(fd: i32) -> i32;
        fn dup2(from: i32, to: i32) -> i32;
    }
    // SAFETY: the standard descriptors are open, and nothing else owns the copy.
    unsafe {
        let frames = File::from_raw_fd(dup(1));
        dup2(2, 1);
        frames
    }
}

#[cfg(windows)]
fn claim_stdout() -> File {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
    const STD_OUTPUT_HANDLE: u32 = -11i32 as u32;
    #[link(name = "kernel32")]
    extern "system" {
        fn SetStdHandle(which: u32, handle: RawHandle) -> i32;
    }
    // SAFETY: `println!` asks for the handle each time, so nothing else uses the old one.
    unsafe {
        let frames = File::from_raw_handle(stdout().as_raw_handle());
        SetStdHandle(STD_OUTPUT_HANDLE, std::io::stderr().as_raw_handle());
        frames
    }
}
