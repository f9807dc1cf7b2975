use crate::FlightCode;

pub struct Departure {
    pub code: FlightCode,
    pub gate: Option<u8>,
}

pub fn row(departure: &Departure) -> String {
    let gate = match departure.gate {
        Some(gate) => gate.to_string(),
        None => "-".to_owned(),
    };
    let (airline, digits) = departure.code.as_str().split_at(2);
    let number: u16 = digits.parse().expect("a flight number");
    format!("{airline} {number:>4} {gate:>3}")
}
