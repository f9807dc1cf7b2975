//! What tree-sitter can tell of source code: its definitions, and whether it parses.

mod language;
mod outline;
mod syntax;
mod words;

pub use language::Language;
pub use outline::{Definition, Kind, Outline};
pub use syntax::syntax_errors;
pub use words::{is_word_byte, words};
