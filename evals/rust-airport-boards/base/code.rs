pub struct FlightCode(String);

impl FlightCode {
    pub fn parse(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        if !(3..=6).contains(&bytes.len()) {
            return None;
        }
        let valid = bytes[..2].iter().all(u8::is_ascii_uppercase)
            && bytes[2..].iter().all(u8::is_ascii_digit);
        valid.then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
