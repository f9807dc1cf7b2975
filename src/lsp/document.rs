//! A file as the client sees it, and positions in it as the client counts them.

use std::borrow::Cow;

use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent, TextEdit, Uri};

use crate::text::{Layout, Lines};

/// What a column counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Columns {
    Utf8,
    #[default]
    Utf16,
}

pub(super) struct Document {
    /// In the client's own spelling.
    pub uri: Uri,
    /// `None` if the file is not open, and this is its text on disk.
    pub version: Option<i32>,
    pub is_unsaved: bool,
    pub layout: Layout,
    columns: Columns,
}

impl Document {
    pub(super) fn new(uri: Uri, version: Option<i32>, text: String, columns: Columns) -> Self {
        Self { uri, version, is_unsaved: false, layout: Layout::new(text), columns }
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.layout.bytes())
    }

    pub(super) fn change(&mut self, change: &TextDocumentContentChangeEvent) {
        let bytes = self.layout.bytes();
        let (start, end) =
            change.range.map_or((0, bytes.len()), |range| (self.offset(range.start), self.offset(range.end)));
        self.layout = Layout::new(
            [&bytes[..start.min(end)], change.text.as_bytes(), &bytes[end.max(start)..]].concat(),
        );
        self.is_unsaved = true;
    }

    /// From the first character of the first line that isn't indentation, to the end of the last.
    pub(super) fn range(&self, lines: &Lines) -> Range {
        let (first, last) =
            (self.layout.line(lines.start), self.layout.line(lines.end.saturating_sub(1).max(lines.start)));
        let indentation =
            self.layout.bytes()[first.clone()].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        Range::new(self.position(first.start + indentation), self.position(last.end))
    }

    pub(super) fn edits(&self, edits: &[(Lines, &[String])]) -> Vec<TextEdit> {
        let splices = self.layout.splices(edits).into_iter();
        splices
            .map(|(bytes, text)| {
                TextEdit::new(Range::new(self.position(bytes.start), self.position(bytes.end)), text)
            })
            .collect()
    }

    /// A client that sends a byte-order mark counts it, so the first line starts at 0 here.
    fn line(&self, line: usize) -> (usize, Cow<'_, str>) {
        let bytes = self.layout.line(line);
        let start = if line == 0 { 0 } else { bytes.start };
        (start, String::from_utf8_lossy(&self.layout.bytes()[start..bytes.end]))
    }

    fn width(&self, c: char) -> usize {
        if self.columns == Columns::Utf8 { c.len_utf8() } else { c.len_utf16() }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.layout.line_at(offset);
        let (start, text) = self.line(line);
        let column: usize =
            text.char_indices().take_while(|(at, _)| start + at < offset).map(|(_, c)| self.width(c)).sum();
        Position::new(line.try_into().unwrap_or(u32::MAX), column.try_into().unwrap_or(u32::MAX))
    }

    /// A column past the end of its line means the end.
    fn offset(&self, position: Position) -> usize {
        let (start, text) = self.line(position.line as usize);
        let mut column = 0;
        let is_past = |(_, c): &(usize, char)| {
            column += self.width(*c);
            column > position.character as usize
        };
        start + text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)
    }
}
