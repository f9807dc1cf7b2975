//! Text for the departure boards of a terminal.

mod board;
mod code;

pub use board::{row, Departure};
pub use code::FlightCode;

pub fn render(departures: &[Departure]) -> String {
    departures.iter().map(|d| row(d) + "\n").collect()
}
