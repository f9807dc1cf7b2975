//! A name where it is used, as far as the text around it tells.

use super::language::Reach;
use super::{File, is_word_byte, words};

/// The keywords and basic types of our languages, which no repository defines.
const RESERVED: &str = "and as assert async await bool break case catch char class const continue crate def defer \
    double elif else enum err Err except export extends false False final finally float fn for from func function if impl \
    import in int interface is let long match mut nil None not null NULL Ok or private protected pub public raise range ref \
    return self Self sizeof Some static str string struct super switch this throw true True try typeof undefined unsigned use var \
    void where while with yield";

#[derive(Debug, Clone, Copy)]
pub struct Reference<'a> {
    pub name: &'a str,
    pub line: usize,
    pub receiver: Receiver<'a>,
    pub is_call: bool,
    /// How many arguments it passes, which tells overloads apart.
    pub(super) arity: Option<usize>,
    /// A Rust macro, which needs no import.
    pub(super) is_macro: bool,
}

/// What stands before the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Receiver<'a> {
    None,
    /// `self.`, `this.` and the like.
    Own,
    /// `A::`, which is a type or a module.
    Path(&'a str),
    /// `a.` or `a->`, which may be anything. The word is empty after a bracket.
    Dotted(&'a str),
}

impl<'a> Reference<'a> {
    /// `name` stands at the byte `offset`.
    pub fn at(file: &'a File, offset: usize, name: &'a str) -> Self {
        let (before, after) = (&file.text.as_str()[..offset], &file.text.as_str()[offset + name.len()..]);
        let word = |rest: &'a str| {
            let rest = rest.trim_end().trim_end_matches(['?', '!', ')']).trim_end_matches('(');
            &rest[rest.len() - rest.bytes().rev().take_while(|&byte| is_word_byte(byte)).count()..]
        };
        let before = before.trim_end_matches('#');
        // `Cart::<u8>::new` is of `Cart`.
        let generic = before.strip_suffix(">::").and_then(|rest| {
            rest[rest.floor_char_boundary(rest.len().saturating_sub(80))..].rsplit_once("::<")
        });
        let dotted = before
            .strip_suffix('.')
            .filter(|rest| !rest.ends_with('.'))
            .or_else(|| before.strip_suffix("->"));
        let receiver =
            match (dotted.map(word), generic.map(|(rest, _)| rest).or(before.strip_suffix("::")).map(word)) {
                (Some("self" | "this" | "cls" | "super" | "base"), _)
                | (_, Some("Self" | "self" | "static" | "parent")) => Receiver::Own,
                (Some(word), _) => Receiver::Dotted(word),
                (_, Some(word)) => Receiver::Path(word),
                (None, None) => Receiver::None,
            };
        let is_call =
            ["(", "!(", "![", "! {", "::<", ".new"].iter().any(|opening| after.starts_with(opening))
                || ["new ", "@"].iter().any(|mark| before.ends_with(mark));
        let is_macro = is_call && after.starts_with('!');
        Self { name, line: file.text.line_at(offset), receiver, is_call, arity: arity(after), is_macro }
    }

    /// The names that a line of code uses. Those that it defines or imports are not among them.
    pub fn on_line(file: &'a File, line: usize) -> impl Iterator<Item = Self> {
        let start = file.text.start_of(line);
        let code = if file.is_import(line) || file.language().is_none() { "" } else { file.text.line(line) };
        let used = words(code).map(move |(at, word)| (start + at, word)).filter(move |&(at, word)| {
            word.len() > 1
                && file.outline.is_code(at)
                && file.outline.enclosing(line).all(|it| it.name_at != at)
        });
        let references = used.map(move |(at, word)| Self::at(file, at, word).unaliased(file));
        references
            .filter(|it| it.receiver != Receiver::None || !RESERVED.split(' ').any(|word| word == it.name))
    }

    /// Under the name that its definition has, if it was imported `as` another.
    pub(super) fn unaliased(self, file: &'a File) -> Self {
        let mut aliases = file.aliases().filter(|_| self.receiver == Receiver::None);
        aliases.find(|(_, alias)| *alias == self.name).map_or(self, |(name, _)| Self { name, ..self })
    }

    /// Whether it may be defined in another file than `from`, which holds it.
    pub fn may_be_foreign(&self, from: &File) -> bool {
        let opens_all = || from.imports().any(|(_, statement)| statement.contains('*'));
        self.receiver != Receiver::None
            || self.is_macro
            || from.language().is_some_and(|it| it.reach != Reach::Imports)
            || from.import_of(self.name).is_some()
            || (!self.looks_local() && opens_all())
    }

    /// It is written as local variables are.
    pub(super) fn looks_local(&self) -> bool {
        self.receiver == Receiver::None
            && !self.is_call
            && !self.name.trim_start_matches('_').starts_with(char::is_uppercase)
    }
}

/// The number of items in the parentheses with which `text` opens.
pub(super) fn arity(text: &str) -> Option<usize> {
    const LONGEST: usize = 600;
    let (list, mut depth, mut commas) = (text.strip_prefix('(')?, 0_usize, 0);
    for (at, byte) in list.bytes().take(LONGEST).enumerate() {
        match byte {
            b')' if depth == 0 => {
                return Some(
                    commas
                        + usize::from(!list[..at].trim_end().ends_with(',') && !list[..at].trim().is_empty()),
                );
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}
