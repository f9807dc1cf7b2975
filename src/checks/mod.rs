//! Findings that need no model. They must be certain: each counts as a verified blocker.

mod conflicts;
mod credentials;
mod importers;
mod masks;

pub use conflicts::conflict_markers;
pub use credentials::{added_credentials, is_credential_file};
pub use importers::broken_importers;
pub use masks::{MASK, Masker};

use crate::finding::Category;
use crate::text::Lines;

/// What a check found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alarm {
    pub path: String,
    pub lines: Lines,
    pub category: Category,
    pub title: String,
    pub body: String,
    /// The changed file that causes it, and the line there if it is another place.
    pub cause: (String, Option<usize>),
}
