//! A file as the client sees it, and positions in it as the client counts them.

use std::borrow::Cow;

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS};
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, Position, Range, TextEdit, Uri};

use crate::text::{Layout, Lines, Version};

/// How a client counts lines and columns.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Counting {
    /// Columns are bytes, and not UTF-16 code units.
    pub in_utf_8: bool,
    /// The protocol ends a line at a lone CR, and Neovim doesn't.
    pub keeps_lone_cr: bool,
}

pub(super) struct Document {
    /// In the client's own spelling.
    pub uri: Uri,
    /// `None` if the file is not open, and this is its text on disk.
    pub version: Option<i32>,
    /// The text that it had when it was last the same as the file.
    saved: Option<Version>,
    /// The file is in an encoding that the editor reads, and in which we see only the ASCII.
    is_legacy: bool,
    /// Which one, if it has characters of several bytes. Some of those look like ASCII to us.
    wide: Option<&'static Encoding>,
    layout: Layout,
    counting: Counting,
}

impl Document {
    pub(super) fn new(uri: Uri, version: Option<i32>, text: String, counting: Counting) -> Self {
        let layout = Layout::split(text.into(), !counting.keeps_lone_cr);
        Self { uri, version, saved: None, is_legacy: false, wide: None, layout, counting }
    }

    /// As a review sees it.
    pub(super) fn text(&self) -> Cow<'_, str> {
        let text = String::from_utf8_lossy(self.layout.bytes());
        match self.wide {
            _ if !self.is_legacy => text,
            Some(encoding) => String::from_utf8_lossy(&encoding.encode(&text).0).into_owned().into(),
            None => text.replace(|c: char| !c.is_ascii(), "\u{fffd}").into(),
        }
    }

    pub(super) fn lines(&self) -> Version {
        if self.is_legacy {
            Layout::new(self.text().into_owned()).version().clone()
        } else {
            self.layout.version().clone()
        }
    }

    /// Typing and undoing it leaves nothing unsaved, and nor does a checkout that takes the file away.
    pub(super) fn is_unsaved(&self) -> bool {
        self.saved != Some(self.lines())
    }

    pub(super) fn mark_saved(&mut self) {
        self.saved = Some(self.lines());
    }

    /// Learns whether its file holds the same text. An editor may bring unsaved text back from its last run.
    pub(super) fn compare(&mut self, file: &[u8]) {
        let (text, _, is_legacy) = encoding_rs::UTF_8.decode(file);
        self.is_legacy = is_legacy && !String::from_utf8_lossy(self.layout.bytes()).contains('\u{fffd}');
        if self.is_legacy {
            let is_as_shown = |it: &&'static Encoding| {
                Layout::new(it.decode(file).0.into_owned()).version() == self.layout.version()
            };
            self.wide =
                [SHIFT_JIS, EUC_JP, GB18030, BIG5, EUC_KR].into_iter().find(is_as_shown).or(self.wide);
        }
        let on_disk = Layout::split(text.into_owned().into(), !self.counting.keeps_lone_cr);
        if *on_disk.version() == self.lines() || is_legacy && self.saved.is_none() {
            self.mark_saved();
        }
    }

    pub(super) fn change(&mut self, params: &DidChangeTextDocumentParams) {
        for change in &params.content_changes {
            let bytes = self.layout.bytes();
            let (start, end) = change
                .range
                .map_or((0, bytes.len()), |range| (self.offset(range.start), self.offset(range.end)));
            let bytes = [&bytes[..start.min(end)], change.text.as_bytes(), &bytes[end.max(start)..]].concat();
            self.layout = Layout::split(bytes, !self.counting.keeps_lone_cr);
        }
        self.version = Some(params.text_document.version);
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
        if self.counting.in_utf_8 { c.len_utf8() } else { c.len_utf16() }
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
