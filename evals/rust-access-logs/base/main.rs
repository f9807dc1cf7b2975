//! Prints the visitors of a day's log: some five million lines from a million visitors.

mod request;
mod visitors;

use std::io::{self, BufWriter, Write};

fn main() -> io::Result<()> {
    let log = io::read_to_string(io::stdin())?;
    let mut out = BufWriter::new(io::stdout().lock());
    for visitor in visitors::distinct(&log) {
        writeln!(out, "{visitor}")?;
    }
    out.flush()
}
