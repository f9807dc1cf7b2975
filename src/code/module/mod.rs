//! What a Python or JavaScript file exports, imports and calls, where that can be known for certain.

mod ecmascript;
mod python;

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::Language;

#[derive(Debug, Default)]
pub struct Module {
    pub exports: HashMap<String, Export>,
    /// It may export other names too, in ways that only running it would show.
    pub is_open: bool,
    /// Those that are always carried out.
    pub imports: Vec<Import>,
    /// Those that no handler guards.
    calls: Vec<Call>,
    /// Names that are used in some other way than by a call, and so may be bound again.
    unsure: HashSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Export {
    pub line: usize,
    /// For a function whose arguments the language checks.
    pub signature: Option<Signature>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Signature {
    parameters: Vec<Parameter>,
    takes_more: bool,
    takes_any_keyword: bool,
}

#[derive(Debug, Clone, PartialEq)]
struct Parameter {
    name: String,
    is_required: bool,
    by_position: bool,
    by_keyword: bool,
}

#[derive(Debug, Clone)]
pub struct Import {
    /// The module, as it is written.
    pub from: String,
    /// `None` for the whole module.
    pub name: Option<String>,
    /// What the file calls it.
    pub local: String,
    pub line: usize,
    /// A missing name is no error until it is called.
    pub is_lenient: bool,
}

#[derive(Debug, Clone)]
pub struct Call {
    /// A name, or a dotted path.
    callee: String,
    pub line: usize,
    /// How many are positional, and the keywords. `None` if they can't be counted, or aren't checked.
    pub arguments: Option<(usize, Vec<String>)>,
}

/// The files that an import may mean, among the sorted `files`.
pub(super) type Resolve = fn(from: &str, importer: &str, files: &[&str]) -> Vec<String>;

impl Module {
    /// `None` for other languages, and for a file that doesn't parse cleanly.
    pub fn of(path: &str, source: &str) -> Option<Self> {
        let language = Language::of(path).filter(|_| Self::resolver(path).is_some())?;
        let tree = language.parse(source, &[]).filter(|tree| !tree.root_node().has_error())?;
        let root = Syntax { node: tree.root_node(), source };
        Some(if language.name == "python" {
            python::read(root)
        } else {
            ecmascript::read(root, language.name != "javascript")
        })
    }

    /// For the languages whose modules we read. Stubs and declaration files run no imports.
    pub fn resolver(path: &str) -> Option<Resolve> {
        match Language::of(path)
            .filter(|_| ![".pyi", ".d.ts"].iter().any(|ending| path.ends_with(ending)))?
            .family
        {
            "python" => Some(python::resolve),
            "ecmascript" => Some(ecmascript::resolve),
            _ => None,
        }
    }

    /// The calls of what an import brings in, or of a member of it.
    pub fn calls(&self, import: &Import, member: Option<&str>) -> Vec<&Call> {
        let first = import.local.split('.').next().unwrap_or_default();
        let is_sure = !self.unsure.contains(first)
            && self.imports.iter().filter(|it| it.local == import.local).count() == 1;
        let callee =
            member.map_or_else(|| import.local.clone(), |member| format!("{}.{member}", import.local));
        self.calls.iter().filter(|call| is_sure && call.callee == callee).collect()
    }

    /// A name that is bound twice has no one signature.
    fn export(&mut self, name: Syntax, signature: Option<Signature>) {
        let export = Export { line: name.line(), signature };
        self.exports
            .entry(name.text().to_owned())
            .and_modify(|first| first.signature = None)
            .or_insert(export);
    }
}

impl Signature {
    /// Why a call can't be made, if it can't.
    pub fn refuses(&self, (positional, keywords): &(usize, Vec<String>)) -> Option<String> {
        let places: Vec<&Parameter> = self.parameters.iter().filter(|it| it.by_position).collect();
        if *positional > places.len() && !self.takes_more {
            return Some(format!(
                "passes {}, and it takes at most {}",
                crate::text::count(*positional, "positional argument"),
                places.len()
            ));
        }
        let filled = &places[..places.len().min(*positional)];
        for keyword in keywords {
            match self.parameters.iter().find(|it| it.by_keyword && it.name == *keyword) {
                Some(parameter) if filled.contains(&parameter) => {
                    return Some(format!("passes `{keyword}` twice"));
                }
                None if !self.takes_any_keyword => {
                    return Some(format!("passes `{keyword}`, which it doesn't take"));
                }
                _ => {}
            }
        }
        let is_missing = |it: &&Parameter| {
            it.is_required && !filled.contains(it) && !(it.by_keyword && keywords.contains(&it.name))
        };
        self.parameters
            .iter()
            .find(is_missing)
            .map(|missing| format!("doesn't pass `{}`, which it requires", missing.name))
    }
}

/// A node with its text.
#[derive(Clone, Copy)]
struct Syntax<'a> {
    node: Node<'a>,
    source: &'a str,
}

impl<'a> Syntax<'a> {
    fn kind(self) -> &'a str {
        self.node.kind()
    }

    fn text(self) -> &'a str {
        &self.source[self.node.byte_range()]
    }

    fn line(self) -> usize {
        self.node.start_position().row
    }

    fn field(self, name: &str) -> Option<Self> {
        Some(Self { node: self.node.child_by_field_name(name)?, ..self })
    }

    /// The named children, without comments.
    fn children(self) -> Vec<Self> {
        self.node
            .named_children(&mut self.node.walk())
            .filter(|node| !node.is_extra())
            .map(|node| Self { node, ..self })
            .collect()
    }

    /// Visits the nodes from the top down. `visit` gives the state for a node's children, or `None` to pass them by.
    fn walk<S: Copy>(self, state: S, mut visit: impl FnMut(Self, S) -> Option<S>) {
        let mut pending = vec![(self, state)];
        while let Some((syntax, state)) = pending.pop() {
            if let Some(inner) = visit(syntax, state) {
                pending.extend(syntax.children().into_iter().rev().map(|child| (child, inner)));
            }
        }
    }
}
