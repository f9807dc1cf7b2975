//! What is kept of a parsed file. The syntax tree, many times the file's size, is let go.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::{Node, QueryCursor, StreamingIterator};

use super::{Language, words};
use crate::text::{Lines, Text};

/// Deeper than any code that people write, and shallow enough to bound the query's work.
const MAX_DEPTH: u32 = 200;

#[derive(Debug, Default)]
pub struct Outline {
    /// In file order, each after the one that encloses it.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Lines>,
    /// The insides of string literals, as byte ranges.
    pub strings: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    pub kind: Kind,
    /// The type or scope that it is a member of.
    pub owner: Option<String>,
    pub parent: Option<usize>,
    /// With the comments and attributes above it.
    pub lines: Lines,
    /// From the line of its name to the one where its body opens.
    pub signature: Lines,
    /// The byte offset of its name.
    pub name_at: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Function,
    Type,
    /// A block that holds definitions and is none itself: a module, a namespace, an `impl`.
    Scope,
    /// A constant, global, field or variant.
    Value,
}

impl Definition {
    pub fn is_constructor(&self) -> bool {
        let is_named_so = ["__init__", "constructor", "initialize", "__construct"].contains(&&*self.name);
        self.kind == Kind::Function && (is_named_so || self.owner.as_ref() == Some(&self.name))
    }
}

/// A definition, or a closure if there is none, with its bytes.
type Span = (Range<usize>, Option<Definition>);

impl Outline {
    /// `None` for a file that has no grammar or defeats it.
    pub fn of(path: &str, text: &Text) -> Option<Self> {
        Self::around(path, text, &[])
    }

    /// Of only the top-level items that hold some lines, given in order. With none, of all.
    pub fn around(path: &str, text: &Text, lines: &[Lines]) -> Option<Self> {
        let language = Language::of_source(path, text.as_str())?;
        // PHP is code only after its opening tag.
        let tree = language.parse(
            text.as_str(),
            &if language.name == "php" { Vec::new() } else { items_around(text, lines) },
        )?;
        let query = language.query();
        let mut outline = Self::default();
        let mut spans: Vec<Span> = Vec::new();
        // Comments and attributes that have their lines to themselves: last line to first line.
        let mut leads = HashMap::new();

        let mut cursor = QueryCursor::new();
        cursor.set_max_start_depth(Some(MAX_DEPTH));
        let mut matches = cursor.matches(query, tree.root_node(), text.as_str().as_bytes());
        while let Some(found) = matches.next() {
            let named = found
                .captures()
                .iter()
                .map(|capture| (query.capture_names()[capture.index as usize], capture.node));
            let part = |wanted: &str| named.clone().find(|(name, _)| *name == wanted).map(|(_, node)| node);
            for (name, node) in named.clone() {
                let kind = match name {
                    "function" => Kind::Function,
                    "type" => Kind::Type,
                    "scope" => Kind::Scope,
                    "value" => Kind::Value,
                    other => {
                        outline.note(other, node, text, &mut spans, &mut leads);
                        continue;
                    }
                };
                let definition = part("name").and_then(|name| define(kind, node, name, part("owner"), text));
                spans.extend(definition.map(|definition| (node.byte_range(), Some(definition))));
            }
        }
        outline.nest(spans, &leads);
        outline.strings.sort_by_key(|range| range.start);
        outline.comments.sort_by_key(|range| range.start);
        Some(outline)
    }

    /// Whether a byte is outside comments and strings.
    pub fn is_code(&self, offset: usize) -> bool {
        !covers(&self.comments, offset) && !self.is_string(offset)
    }

    pub fn is_string(&self, offset: usize) -> bool {
        covers(&self.strings, offset)
    }

    /// The definitions that hold a line, from the innermost out.
    pub fn enclosing(&self, line: usize) -> impl Iterator<Item = &Definition> {
        let last =
            self.definitions.partition_point(|definition| definition.lines.start <= line).checked_sub(1);
        let chain = std::iter::successors(last, |&at| self.definitions[at].parent);
        chain.map(|at| &self.definitions[at]).filter(move |definition| definition.lines.contains(&line))
    }

    fn note(
        &mut self,
        what: &str,
        node: Node,
        text: &Text,
        spans: &mut Vec<Span>,
        leads: &mut HashMap<usize, usize>,
    ) {
        match what {
            "import" => self.imports.push(lines_of(node, text)),
            "string" => self.strings.push(node.byte_range()),
            "comment" => self.comments.push(node.byte_range()),
            "closure" => spans.push((node.byte_range(), None)),
            _ => {}
        }
        if matches!(what, "comment" | "attribute") {
            let lines = lines_of(node, text);
            if text.as_str()[text.start_of(lines.start)..node.start_byte()].trim().is_empty() {
                leads.insert(lines.end - 1, lines.start);
            }
        }
    }

    /// Gives each definition its parent, and leaves out local variables.
    fn nest(&mut self, mut spans: Vec<Span>, leads: &HashMap<usize, usize>) {
        spans.sort_by_key(|(bytes, definition)| {
            (bytes.start, std::cmp::Reverse(bytes.end), definition.as_ref().map(|it| (it.name_at, it.kind)))
        });
        // Where two patterns match one definition, the more specific kind sorts first.
        spans.dedup_by_key(|(bytes, definition)| (bytes.clone(), definition.as_ref().map(|it| it.name_at)));
        // For each open span: its end, the innermost definition, and whether values in it are local.
        let mut open: Vec<(usize, Option<usize>, bool)> = Vec::new();
        for (bytes, definition) in spans {
            while open.pop_if(|(end, ..)| *end <= bytes.start).is_some() {}
            let (_, parent, is_local) = open.last().copied().unwrap_or_default();
            match definition {
                None => open.push((bytes.end, parent, true)),
                Some(definition) if definition.kind == Kind::Value && is_local => {
                    let constructor = parent.map(|at| &self.definitions[at]).filter(|it| it.is_constructor());
                    if let Some(constructor) = constructor.filter(|_| definition.owner.is_some()) {
                        self.definitions.push(Definition {
                            parent,
                            owner: constructor.owner.clone(),
                            ..definition
                        });
                    }
                }
                Some(mut definition) => {
                    let floor = self.definitions.last().map_or(0, |before| before.lines.start);
                    while let Some(&first) =
                        leads.get(&definition.lines.start.wrapping_sub(1)).filter(|&&first| first >= floor)
                    {
                        definition.lines.start = first;
                    }
                    let container =
                        parent.map(|at| &self.definitions[at]).filter(|it| it.kind != Kind::Function);
                    definition.owner = definition.owner.or_else(|| container.map(|it| it.name.clone()));
                    open.push((bytes.end, Some(self.definitions.len()), definition.kind == Kind::Function));
                    self.definitions.push(Definition { parent, ..definition });
                }
            }
        }
    }
}

/// Widens lines to whole top-level items, each taken to start at the margin after a blank line.
fn items_around(text: &Text, lines: &[Lines]) -> Vec<tree_sitter::Range> {
    let starts_item = |&line: &usize| {
        // A label, such as `public:` or `out:`, stands at the margin too.
        let is_label = text.line(line).ends_with(':') && !text.line(line).contains(' ');
        text.line(line - 1).is_empty()
            && text.line(line).starts_with(|c: char| c.is_alphabetic() || "/@".contains(c))
            && !is_label
    };
    let mut items: Vec<Lines> = Vec::new();
    for lines in lines {
        let done = items.last().map_or(0, |last| last.end);
        if lines.end > done {
            let start = (done + 1..=lines.start.min(text.len() - 1)).rfind(starts_item).unwrap_or(done);
            items.push(start..(lines.end..text.len()).find(starts_item).unwrap_or(text.len()));
        }
    }
    let point = |row| tree_sitter::Point { row, column: 0 };
    let range = |Range { start, end }: Lines| tree_sitter::Range {
        start_byte: text.start_of(start),
        end_byte: text.start_of(end),
        start_point: point(start),
        end_point: point(end),
    };
    items.into_iter().map(range).collect()
}

fn define(kind: Kind, node: Node, name: Node, owner: Option<Node>, text: &Text) -> Option<Definition> {
    // C hides a name inside declarators, and C++ puts its class before it.
    let (mut name, mut owner) = (name, owner);
    loop {
        owner = name.child_by_field_name("scope").or(owner);
        let wrapped = || name.kind().ends_with("_declarator").then(|| name.named_child(0)).flatten();
        match ["declarator", "name", "type"]
            .iter()
            .find_map(|field| name.child_by_field_name(field))
            .or_else(wrapped)
        {
            Some(inner) => name = inner,
            None => break,
        }
    }
    let first_word = |node: Node| {
        words(&text.as_str()[node.byte_range()]).next().map(|(at, word)| (node.start_byte() + at, word))
    };
    let (name_at, word) = first_word(name)?;
    let (lines, name_line) = (lines_of(node, text), text.line_at(name_at));
    let holder = node.child_by_field_name("value").unwrap_or(node);
    let opening = holder.child_by_field_name("body").map_or(name_line, |body| {
        // Where a body has no bracket, it starts on the line after its signature.
        let opens = text.as_str()[body.start_byte()..].starts_with('{');
        let before = body.prev_sibling().filter(|_| !opens);
        let before = std::iter::successors(before, Node::prev_sibling).find(|node| !node.is_extra());
        before.map_or(body.start_position().row, |node| node.end_position().row)
    });
    Some(Definition {
        name: word.to_owned(),
        kind,
        owner: owner.and_then(first_word).map(|(_, word)| word.to_owned()),
        parent: None,
        signature: name_line..opening.clamp(name_line, lines.end - 1) + 1,
        lines,
        name_at,
    })
}

fn lines_of(node: Node, text: &Text) -> Lines {
    let last = text.line_at(node.end_byte().saturating_sub(1).max(node.start_byte()));
    node.start_position().row.min(text.len() - 1)..(last + 1).min(text.len())
}

fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    ranges
        .get(ranges.partition_point(|range| range.end <= offset))
        .is_some_and(|range| range.contains(&offset))
}
