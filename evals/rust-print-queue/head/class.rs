#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Draft,
    Normal,
    Urgent,
    /// Large runs that can wait.
    Bulk,
}

impl Class {
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim() {
            "draft" => Some(Self::Draft),
            "normal" => Some(Self::Normal),
            "urgent" => Some(Self::Urgent),
            "bulk" => Some(Self::Bulk),
            _ => None,
        }
    }
}
