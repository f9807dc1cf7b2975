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
    let code = departure.code.as_str();
    format!("{code:<7} {gate:>3}")
}
