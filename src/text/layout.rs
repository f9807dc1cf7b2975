//! A file as it is saved or edited, with its own line ends. Fixes are made here, so that
//! no byte outside the replaced lines changes.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Lines, Version};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug)]
pub struct Layout {
    bytes: Vec<u8>,
    /// Each line's bytes, without its end. The last is empty if the file ends in a line end.
    lines: Vec<Range<usize>>,
    version: OnceLock<Version>,
}

impl Layout {
    /// Lines end as in [`Text`](super::Text): at a lone CR only if the file has no LF.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes: Vec<u8> = bytes.into();
        let at_any_cr = memchr::memchr(b'\n', &bytes).is_none();
        Self::split(bytes, at_any_cr)
    }

    pub fn split(bytes: Vec<u8>, at_any_cr: bool) -> Self {
        let mut start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut lines = Vec::new();
        for end in memchr::memchr2_iter(b'\r', b'\n', &bytes) {
            let is_end = at_any_cr || bytes[end] == b'\n' || bytes[end..].starts_with(b"\r\n");
            if is_end && end >= start {
                lines.push(start..end);
                start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        lines.push(start..bytes.len());
        Self { bytes, lines, version: OnceLock::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A line's bytes without its end. Past the last line, the end of the file.
    pub fn line(&self, line: usize) -> Range<usize> {
        self.lines.get(line).cloned().unwrap_or(self.bytes.len()..self.bytes.len())
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset).saturating_sub(1)
    }

    pub fn version(&self) -> &Version {
        self.version.get_or_init(|| {
            let lines = self
                .lines
                .strip_suffix(std::slice::from_ref(&(self.bytes.len()..self.bytes.len())))
                .unwrap_or(&self.lines);
            let lines = lines.iter().map(|line| &self.bytes[line.clone()]);
            // One check of the whole file costs far less than one for each line.
            if str::from_utf8(&self.bytes).is_ok() {
                Version::of(lines)
            } else {
                Version::of(lines.map(|line| String::from_utf8_lossy(line).into_owned()))
            }
        })
    }

    /// For edits given from the top down, the bytes to replace and the text to put there.
    pub fn splices(&self, edits: &[(Lines, &[String])]) -> Vec<(Range<usize>, String)> {
        let mut done = 0;
        let splice = |(lines, replacement): &(Lines, &[String])| {
            let (first, last) = (self.line(lines.start), self.line(lines.end - 1));
            let bytes = match lines.start.checked_sub(1) {
                _ if !replacement.is_empty() => first.start..last.end,
                // The last line has no end of its own to take with it.
                Some(before) if lines.end == self.lines.len() => self.line(before).end.max(done)..last.end,
                _ => first.start..self.line(lines.end).start,
            };
            done = bytes.end;
            (bytes, replacement.join(self.line_end(lines.start)))
        };
        edits.iter().map(splice).collect()
    }

    pub fn apply(&self, edits: &[(Lines, &[String])]) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for (range, text) in self.splices(edits).into_iter().rev() {
            bytes.splice(range, text.into_bytes());
        }
        bytes
    }

    /// The end of this line, or of the one before if it has none.
    fn line_end(&self, line: usize) -> &'static str {
        let line = line.min(self.lines.len().saturating_sub(2));
        match &self.bytes[self.line(line).end..self.line(line + 1).start] {
            b"\r\n" => "\r\n",
            b"\r" => "\r",
            _ => "\n",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Text;

    fn edited(file: &[u8], lines: Lines, replacement: &[&str]) -> Vec<u8> {
        let replacement: Vec<String> = replacement.iter().map(|line| (*line).to_owned()).collect();
        Layout::new(file).apply(&[(lines, &replacement)])
    }

    #[test]
    fn line_ends_stay_as_they_were() {
        assert_eq!(edited(b"a\r\nb\r\n", 0..1, &["x", "y"]), b"x\r\ny\r\nb\r\n");
        assert_eq!(edited(b"a\r\nb", 1..2, &["x", "y"]), b"a\r\nx\r\ny");
        assert_eq!(edited(b"a\nb", 1..2, &[]), b"a");
        assert_eq!(edited(b"a\nb\n", 1..2, &[]), b"a\n");
    }

    #[test]
    fn other_bytes_stay_as_they_were() {
        assert_eq!(edited(b"cr\xe8me\nb\n", 1..2, &["x"]), b"cr\xe8me\nx\n");
        assert_eq!(edited(b"\xef\xbb\xbfa\n", 0..1, &["x"]), b"\xef\xbb\xbfx\n");
    }

    #[test]
    fn its_version_is_that_of_the_reviewed_text() {
        for bytes in
            [&b""[..], b"\n", b"a", b"a\r\n\r\n", b"\xef\xbb\xbfa\nb", b"cr\xe8me\n", b"a\rb\r\r\n", b"a\rb"]
        {
            assert_eq!(Layout::new(bytes).version(), Text::decode(bytes).unwrap().version());
        }
    }
}
