//! The languages that we parse. Each is a row here and a query file.
//!
//! A query marks definitions as `@function`, `@type`, `@scope` or `@value`, each with a `@name`
//! and perhaps an `@owner`. In a constructor, a value with an owner is a field of the class.
//! A query also marks `@import`, `@comment`, `@string`, `@attribute` (what
//! stands above a definition and belongs to it) and `@closure` (where values are local).

use std::ops::ControlFlow;
use std::sync::OnceLock;

use tree_sitter::{ParseOptions, Parser, Query, Range, Tree};

/// Parser callbacks allowed for each kilobyte: several times what real code takes. A count and
/// not a time, so that the same file always gives the same result.
const PARSE_STEPS_PER_KB: usize = 100;

/// The parser keeps about a kilobyte for each bracket that is open.
const MAX_NESTING: usize = 5_000;

pub struct Language {
    pub name: &'static str,
    /// Languages of one family use each other's definitions.
    pub family: &'static str,
    pub(super) reach: Reach,
    /// A keyword stands before every function that it defines.
    pub(super) marks_functions: bool,
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    patterns: &'static str,
    query: OnceLock<Query>,
}

/// Which definitions of other files a bare name can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Imports,
    /// Those of its folder too.
    Folder,
    Everything,
}

macro_rules! row {
    ($name:literal, $family:literal, $reach:ident, $marks:literal, $extensions:expr, $grammar:path, $($query:literal),+) => {
        Language {
            name: $name,
            family: $family,
            reach: Reach::$reach,
            marks_functions: $marks,
            extensions: &$extensions,
            grammar: || $grammar.into(),
            patterns: concat!($(include_str!(concat!("queries/", $query, ".scm"))),+),
            query: OnceLock::new(),
        }
    };
}

#[rustfmt::skip]
static LANGUAGES: [Language; 13] = [
    row!("rust", "rust", Imports, true, ["rs"], tree_sitter_rust::LANGUAGE, "rust"),
    row!("python", "python", Imports, true, ["py", "pyi"], tree_sitter_python::LANGUAGE, "python"),
    row!("javascript", "ecmascript", Imports, false, ["js", "jsx", "mjs", "cjs"], tree_sitter_javascript::LANGUAGE, "ecmascript", "javascript"),
    row!("typescript", "ecmascript", Imports, false, ["ts", "mts", "cts"], tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ecmascript", "typescript"),
    row!("tsx", "ecmascript", Imports, false, ["tsx"], tree_sitter_typescript::LANGUAGE_TSX, "ecmascript", "typescript"),
    row!("go", "go", Folder, false, ["go"], tree_sitter_go::LANGUAGE, "go"),
    row!("java", "jvm", Folder, false, ["java"], tree_sitter_java::LANGUAGE, "java"),
    row!("kotlin", "jvm", Folder, true, ["kt", "kts"], tree_sitter_kotlin_ng::LANGUAGE, "kotlin"),
    row!("c", "c", Everything, false, ["c", "h"], tree_sitter_c::LANGUAGE, "c"),
    row!("cpp", "c", Everything, false, ["cpp", "cc", "cxx", "hpp", "hh", "hxx"], tree_sitter_cpp::LANGUAGE, "c", "cpp"),
    row!("csharp", "csharp", Everything, false, ["cs"], tree_sitter_c_sharp::LANGUAGE, "csharp"),
    row!("ruby", "ruby", Everything, false, ["rb", "rake"], tree_sitter_ruby::LANGUAGE, "ruby"),
    row!("php", "php", Everything, true, ["php"], tree_sitter_php::LANGUAGE_PHP, "php"),
];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// Like [`Language::of`], but a `.h` file is told from C++ by what it holds.
    pub(super) fn of_source(path: &str, source: &str) -> Option<&'static Self> {
        let is_cpp = || {
            source
                .lines()
                .any(|line| ["class ", "namespace ", "template"].iter().any(|start| line.starts_with(start)))
        };
        Self::of(path).and_then(|language| {
            if language.name == "c" && is_cpp() { Self::of(".cpp") } else { Some(language) }
        })
    }

    /// Only `parts` are read, if there are any. `None` if parsing would take too much time or memory.
    pub(super) fn parse(&self, source: &str, parts: &[Range]) -> Option<Tree> {
        if nesting(source) > MAX_NESTING {
            return None;
        }
        let mut parser = Parser::new();
        parser.set_language(&(self.grammar)()).expect("the grammars match the runtime");
        parser.set_included_ranges(parts).ok()?;
        let mut steps = 0..(source.len() / 1000 + 10) * PARSE_STEPS_PER_KB;
        let mut progress = |_: &_| steps.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
        let mut read = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)))
    }

    /// Compiling takes tens of milliseconds, so it is done once, and only for languages in use.
    pub fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&(self.grammar)(), self.patterns)
                .unwrap_or_else(|error| panic!("{}: {error}", self.name))
        })
    }
}

/// The most brackets that are open at once, those in strings and comments included.
fn nesting(source: &str) -> usize {
    let step = |depth: &mut usize, byte: u8| {
        *depth = match byte {
            b'(' | b'[' | b'{' => *depth + 1,
            b')' | b']' | b'}' => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    };
    source.bytes().scan(0, step).max().unwrap_or_default()
}
