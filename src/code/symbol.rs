//! A definition together with its file.

use super::reference::arity;
use super::{Definition, File, Kind, Reference};
use crate::paths::folder;

#[derive(Debug, Clone)]
pub struct Symbol {
    pub file: File,
    at: usize,
}

impl Symbol {
    /// Those of a file for which `holds`, in order.
    pub fn such_that(file: &File, holds: impl Fn(&Definition) -> bool) -> impl Iterator<Item = Self> {
        let is_real =
            move |it: &Definition| holds(it) && it.kind != Kind::Scope && !file.is_import(it.signature.start);
        let definitions = file.outline.definitions.iter().enumerate();
        definitions.filter(move |(_, it)| is_real(it)).map(|(at, _)| Self { file: file.clone(), at })
    }

    /// The innermost function that holds a line.
    pub fn function_at(file: &File, line: usize) -> Option<Self> {
        let function = file.outline.enclosing(line).find(|it| it.kind == Kind::Function)?;
        Self::such_that(file, |it| it.name_at == function.name_at).next()
    }

    pub fn definition(&self) -> &Definition {
        &self.file.outline.definitions[self.at]
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { file: self.file.clone(), at: self.definition().parent? })
    }

    /// False where its own words keep it from another file.
    pub fn is_visible_in(&self, path: &str) -> bool {
        let (Self { file, .. }, definition) = (self, self.definition());
        let lead = &file.text.as_str()[file.text.start_of(definition.signature.start)..definition.name_at];
        let is_in_trait = || {
            self.parent().is_some_and(|it| {
                ["trait ", " for ", "enum "]
                    .iter()
                    .any(|word| file.text.slice(it.definition().signature.clone()).contains(word))
            })
        };
        match file.language().map_or("", |it| it.family) {
            // Child modules see what is private too.
            "rust" if !lead.contains("pub") && !lead.contains("macro_rules") && !is_in_trait() => path
                .starts_with(
                    file.path
                        .trim_end_matches("mod.rs")
                        .trim_end_matches("lib.rs")
                        .trim_end_matches("main.rs")
                        .trim_end_matches(".rs"),
                ),
            "go" if definition.name.starts_with(char::is_lowercase) => folder(path) == folder(&file.path),
            "c" => {
                !(lead.starts_with("static ")
                    && file.path.rsplit('.').next().is_some_and(|ending| ending.starts_with('c')))
            }
            _ => !lead.contains("private ") && !lead.ends_with('#'),
        }
    }

    /// What its callers name: a constructor's class, or else itself.
    pub fn as_called(&self) -> Self {
        let definition = self.definition();
        let is_its_class = |parent: &Self| definition.owner.as_ref() == Some(&parent.definition().name);
        self.parent()
            .filter(|parent| definition.is_constructor() && is_its_class(parent))
            .unwrap_or_else(|| self.clone())
    }

    /// A function whose body is elsewhere: a prototype in C, or a method of a Go interface.
    pub fn is_declaration(&self) -> bool {
        let text = self.file.text.slice(self.definition().signature.start..self.definition().lines.end);
        match (self.file.language().map_or("", |it| it.family), self.definition().kind) {
            ("c", Kind::Value) => text.contains('(') && text.ends_with(";\n") && !text.contains(" = "),
            ("go", Kind::Function) => !text.starts_with("func"),
            _ => false,
        }
    }

    /// How many parameters it has.
    pub(super) fn arity(&self) -> Option<usize> {
        arity(&self.file.text.as_str()[self.definition().name_at + self.definition().name.len()..])
    }

    /// What runs when it is called: a class's constructor, if it has one.
    pub fn constructor(&self, call: &Reference) -> Option<Self> {
        let is_member = |it: &Definition| it.parent == Some(self.at) && it.kind == Kind::Function;
        Self::such_that(&self.file, is_member)
            .filter(|member| member.as_called().at == self.at)
            .min_by_key(|it| it.arity() != call.arity)
    }
}
