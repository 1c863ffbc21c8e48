//! Replaces stretches of a file's text, and leaves every other byte as it is.
//!
//! A [`Source`]'s text is decoded, with one kind of line ending. The edits are positions in that text, and are mapped back
//! to the bytes: past a byte-order mark, `\r\n`, UTF-16, and bytes that are not valid in any encoding that we read.

use std::ops::Range;

use crate::source::Source;

/// New text for a stretch of a source's text.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

/// The bytes of a file with edits made. Of edits that overlap, only the first is made.
pub(super) fn splice(source: &Source, mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|edit| edit.span.start);
    let bytes = &source.bytes[..];
    let (encoding, bom) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let encode = |text: &str| -> Vec<u8> {
        match encoding.name() {
            "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    };
    let [crlf, replacement] = ["\r\n", "\u{fffd}"].map(encode);
    let line_ending = if bytes.windows(crlf.len()).any(|pair| pair == crlf) { "\r\n" } else { "\n" };

    // Walks the text and the bytes together, so it must be given offsets in rising order.
    let (mut text_at, mut byte_at) = (0, bom);
    let mut byte_offset = |offset: usize| {
        for letter in source.text()[text_at..offset].chars() {
            let rest = &bytes[byte_at..];
            byte_at += match letter {
                '\n' if rest.starts_with(&crlf) => crlf.len(),
                _ if encoding != encoding_rs::UTF_8 => (2 * letter.len_utf16()).min(rest.len()),
                char::REPLACEMENT_CHARACTER if !rest.starts_with(&replacement) => {
                    rest[..rest.len().min(4)].utf8_chunks().next().map_or(0, |chunk| chunk.invalid().len())
                }
                _ => letter.len_utf8(),
            };
        }
        text_at = offset;
        byte_at
    };

    let mut edited = Vec::with_capacity(bytes.len());
    let (mut bytes_copied, mut text_copied) = (0, 0);
    for edit in edits {
        if edit.span.start >= text_copied {
            edited.extend(&bytes[bytes_copied..byte_offset(edit.span.start)]);
            edited.extend(encode(&edit.text.replace('\n', line_ending)));
            bytes_copied = byte_offset(edit.span.end);
            text_copied = edit.span.end;
        }
    }
    edited.extend(&bytes[bytes_copied..]);
    edited
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_new_number(bytes: &[u8]) -> Vec<u8> {
        let source = Source::new("", bytes);
        let start = source.text().find("12").unwrap();
        splice(&source, vec![Edit { span: start..start + 2, text: "345".into() }])
    }

    #[test]
    fn only_the_edited_bytes_change() {
        assert_eq!(
            with_new_number(b"\xef\xbb\xbfa\r\nb\r\xe9t\xe2\x82,12\n\xff"),
            b"\xef\xbb\xbfa\r\nb\r\xe9t\xe2\x82,345\n\xff"
        );
        assert_eq!(with_new_number("\u{fffd}é,12".as_bytes()), "\u{fffd}é,345".as_bytes());
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let utf16 = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
            assert_eq!(with_new_number(&utf16("\u{feff}🐜\r\né\t12\r\n")), utf16("\u{feff}🐜\r\né\t345\r\n"));
        }
    }
}
