//! Adds a key to a TOML file, and changes nothing that is already there.
//!
//! Printing a parsed document again would regroup its dotted keys, so the new text is spliced in by hand.

use toml_edit::{Document, Item, Key, TableLike};

use super::splice::Edit;
use crate::params::Name;

/// The edit that gives `keys` a value, if the text is TOML that has a place for it.
pub(super) fn insertion(text: &str, keys: &[Name], value: &toml_edit::Value) -> Option<Edit> {
    let document = Document::parse(text).ok()?;
    let (last, tables) = keys.split_last()?;
    // The key goes in `container`: the innermost table on its path that has a header or braces, with the keys that lead
    // on from there. The top of the file is such a table only if it writes the first key as a dotted one. With no
    // container, a new header is added at the end of the file.
    let is_dotted = |item: &Item| item.as_table_like().is_some_and(TableLike::is_dotted);
    let mut item = document.as_item();
    let mut container = item.get(&*keys[0]).is_some_and(is_dotted).then_some((item, keys));
    for (depth, key) in tables.iter().enumerate() {
        let index = crate::params::position(key).filter(|_| !item.is_table_like());
        let Some(inner) = index.map_or_else(|| item.get(&**key), |index| item.get(index)) else { break };
        item = inner;
        if !is_dotted(item) {
            let has_no_header = item.as_table().is_some_and(toml_edit::Table::is_implicit);
            container = (!has_no_header).then_some((item, &keys[depth + 1..]));
        }
    }

    let at = |offset: usize, text: String| Some(Edit { span: offset..offset, text });
    let Some((table, rest)) = container else {
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        return at(text.len(), format!("{gap}[{}]\n{} = {value}\n", dotted(tables), Key::new(&**last)));
    };
    let pair = format!("{} = {value}", dotted(rest));
    let last_value =
        table.as_table_like()?.get_values().iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max();
    match (table.is_inline_table(), last_value) {
        (true, Some(end)) => at(end, format!(", {pair}")),
        (true, None) => at(table.span()?.start + 1, format!(" {pair} ")),
        (false, _) => {
            let inside_last_line = last_value.or(table.span().map(|header| header.start))?;
            at(
                text[inside_last_line..].find('\n').map_or(text.len(), |end| inside_last_line + end),
                format!("\n{pair}"),
            )
        }
    }
}

fn dotted(keys: &[Name]) -> String {
    keys.iter().map(|key| Key::new(&**key).to_string()).collect::<Vec<_>>().join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_at_the_end_of_the_nearest_table() {
        let cases = [
            ("[a] # c\n\n[z]", "[a] # c\nb.c = 1\n\n[z]"),
            ("[a]\nb.x = 2\ny = 3 # c\nb.z = 4", "[a]\nb.x = 2\ny = 3 # c\nb.z = 4\nb.c = 1"),
            ("[a]\nb = { x = 2 } # c\n", "[a]\nb = { x = 2, c = 1 } # c\n"),
            ("[a]\nb = {}\n", "[a]\nb = { c = 1 }\n"),
            ("[a.b]\nx = 2\n[a]\n", "[a.b]\nx = 2\nc = 1\n[a]\n"),
            ("[a]\n[a.b.x]\n", "[a]\n[a.b.x]\n\n[a.b]\nc = 1\n"),
            ("a.x = 2\n[z]\n", "a.x = 2\na.b.c = 1\n[z]\n"),
            ("extends = 'z'", "extends = 'z'\n\n[a.b]\nc = 1\n"),
        ];
        for (before, after) in cases {
            let Edit { span, text } = insertion(before, &["a", "b", "c"].map(Name::from), &1.into()).unwrap();
            assert_eq!([&before[..span.start], &text, &before[span.end..]].concat(), after);
            assert!(Document::parse(after).is_ok());
        }
    }
}
