//! Lines of text, and how two versions of them relate.
//!
//! Lines count from 0 and ranges are half-open everywhere in the library.
//! Only what people and models read counts from 1.

mod diff;
mod digest;
mod layout;
mod version;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

pub use diff::{Hunk, Row, hunks, rows};
pub use digest::Digest;
pub use layout::Layout;
pub use version::{LineMap, Version};

/// A run of lines.
pub type Lines = Range<usize>;

/// A file's content with its byte-order mark and line-end style taken away.
#[derive(Debug, Default)]
pub struct Text {
    /// Every line, the last one too, ends in `\n`.
    content: String,
    ends: Vec<usize>,
    version: OnceLock<Version>,
}

impl Text {
    pub fn new(source: &str) -> Self {
        let mut content = String::with_capacity(source.len() + 1);
        let mut ends = Vec::new();
        // To git a lone CR is no line end, but a file that has no other is plainly made of lines.
        let source =
            if source.contains('\n') { Cow::from(source) } else { source.replace('\r', "\n").into() };
        for line in source.trim_start_matches('\u{feff}').lines() {
            content.push_str(line);
            content.push('\n');
            ends.push(content.len());
        }
        Self { content, ends, version: OnceLock::new() }
    }

    /// `None` for binary content.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let source = decode(bytes);
        (!source.contains('\0')).then(|| Self::new(&source))
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn line(&self, line: usize) -> &str {
        &self.content[self.start_of(line)..self.ends[line] - 1]
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|line| self.line(line))
    }

    /// The given lines, each with its `\n`.
    pub fn slice(&self, lines: Lines) -> &str {
        &self.content[self.start_of(lines.start)..self.start_of(lines.end)]
    }

    /// The byte offset at which a line starts.
    pub fn start_of(&self, line: usize) -> usize {
        line.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.ends.partition_point(|&end| end <= offset)
    }

    /// `lines` and up to `margin` more on each side.
    pub fn around(&self, lines: &Lines, margin: usize) -> Lines {
        lines.start.saturating_sub(margin).min(self.len())..(lines.end + margin).min(self.len())
    }

    pub fn version(&self) -> &Version {
        self.version.get_or_init(|| Version::of(self.lines()))
    }
}

/// Reads UTF-8, or the encoding that a byte-order mark names. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn overlap(a: &Lines, b: &Lines) -> bool {
    a.start < b.end && b.start < a.end
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Stands where [`clip`] took text away.
pub const CUT: &str = "…[cut]";

/// At most `bytes` of `text`, cut between characters and marked as cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}{CUT}", &text[..text.floor_char_boundary(bytes)]).into()
}

/// Text that can't command a terminal or reorder what stands around it. Tabs and newlines stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && c != '\n' && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// [`printable`] text that also stays on its line.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "12,345".
pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_a_file_was_saved_does_not_show() {
        let utf16: Vec<u8> = "\u{feff}a\r\né".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["a\né\n".as_bytes(), "a\ré\r".as_bytes(), "\u{feff}a\r\né".as_bytes(), &utf16] {
            assert_eq!(Text::decode(bytes).unwrap().as_str(), "a\né\n");
        }
        assert!(Text::decode(b"\x89PNG\0").is_none());
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(clip("汉字汉字", 7), "汉字…[cut]");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(one_line("a\x1b[2J\n\u{202e}"), "a\\u{1b}[2J\\n\\u{202e}");
    }
}
