//! Colors with eight bits a channel.

mod color;

pub use color::Color;

pub fn named(name: &str) -> Option<Color> {
    match name {
        "black" => Some(Color::new(0, 0, 0)),
        "white" => Some(Color::new(255, 255, 255)),
        "teal" => Some(Color::new(0, 128, 128)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_inverts_to_white() {
        assert_eq!(named("black").map(Color::inverted), named("white"));
    }
}
