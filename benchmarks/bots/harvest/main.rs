//! Takes the place of the Rust starter's main.rs. It plays as main.cpp does.

#[rustfmt::skip]
mod game;
mod judger;

use game::{Order, Orders, State, Way};

fn play(state: State) -> Orders {
    let port = &state.ports[state.seat as usize];
    let mut moves = vec![];
    for ship in state.ships.iter().filter(|ship| ship.seat == state.seat) {
        let ore = state.ore[ship.y as usize].as_bytes()[ship.x as usize];
        let way = if ship.cargo >= 20 {
            match (ship.x - port.x, ship.y - port.y) {
                (x, _) if x < 0 => Way::East,
                (x, _) if x > 0 => Way::West,
                (_, y) if y < 0 => Way::South,
                _ => Way::North,
            }
        } else if ore < b'2' || (ship.x, ship.y) == (port.x, port.y) {
            judger::choose(&[Way::North, Way::South, Way::West, Way::East])
        } else {
            continue;
        };
        moves.push(Order { ship: ship.id, way });
    }
    if state.turn == 400 {
        eprint!("{}", std::fs::read_to_string("/proc/self/schedstat").unwrap()); // its CPU time comes first
    }
    Orders { moves, build: true }
}

fn main() {
    game::run(judger::connection::Connection::open(), play);
}
