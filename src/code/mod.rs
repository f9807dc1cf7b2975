//! What tree-sitter can tell of source code: definitions, what uses them, and whether it parses.

mod affinity;
mod codebase;
mod index;
mod language;
mod mentions;
mod module;
mod outline;
mod reference;
mod symbol;
mod syntax;
mod words;

pub use affinity::Affinity;
pub use codebase::{Codebase, File, is_test_path};
pub use index::{Index, Use};
pub use language::Language;
pub use mentions::{Mentions, Wanted, may_define};
pub use module::{Import, Module};
pub use outline::{Definition, Kind, Outline};
pub use reference::{Receiver, Reference};
pub use symbol::Symbol;
pub use syntax::syntax_errors;
pub use words::{is_word_byte, occurrences, words};
