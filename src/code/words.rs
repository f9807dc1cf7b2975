//! Identifiers, found without parsing.

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Each identifier of `source`, with its byte offset.
pub fn words(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = source.split(|c: char| c.is_ascii() && !is_word_byte(c as u8));
    let words = pieces.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
    words.map(move |word| (word.as_ptr().addr() - source.as_ptr().addr(), word))
}

/// The offsets at which `word` stands whole.
pub fn occurrences<'a>(source: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let bytes = source.as_bytes();
    let is_free = move |at: usize| !bytes.get(at).is_some_and(|&byte| is_word_byte(byte));
    memchr::memmem::find_iter(bytes, word)
        .filter(move |&at| is_free(at.wrapping_sub(1)) && is_free(at + word.len()))
}
