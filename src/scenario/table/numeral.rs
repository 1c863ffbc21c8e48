//! Numbers as spreadsheets show them: `0,5`, `90 %`, `1 200`, `1,200.5`, `1E+03`.

use super::rows::{Cell, Rows};
use crate::number;

/// What may stand between thousands, whichever the decimal mark is.
const GROUP_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

// Indices of the two marks, in the arrays below.
const DOT: usize = 0;
const COMMA: usize = 1;

/// A number as read with one decimal mark.
struct ParsedNumber {
    /// Spelt so that Rust can parse it.
    plain: String,
    has_fraction: bool,
    /// The mark that is not the decimal one stands between its thousands.
    is_grouped: bool,
}

/// `text` as a number with this decimal mark, if it can be one.
fn read(text: &str, decimal: char, grouping: char) -> Option<ParsedNumber> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (text, shift) = text.strip_suffix('%').map_or((text, 0), |text| (text.trim_end(), -2));
    let (sign, text) =
        text.strip_prefix(['-', '−']).map_or(("", text.strip_prefix('+').unwrap_or(text)), |text| ("-", text));
    let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let mut groups = whole.split(|letter| letter == grouping || GROUP_SEPARATORS.contains(&letter));
    let first = groups.next()?;
    let may_lead = first == whole || (1..=3).contains(&first.len()) && !first.starts_with('0');
    let is_sound = may_lead && groups.all(|group| group.len() == 3 && is_digits(group));
    if !(is_sound && is_digits(first) && is_digits(fraction)) || first.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut plain: String = sign.chars().chain(whole.chars().filter(char::is_ascii_digit)).collect();
    // Moving the exponent, unlike dividing by 100, makes 7% exactly the number that 0.07 is.
    let exponent = exponent.parse::<i32>().ok()?.saturating_add(shift);
    if !fraction.is_empty() || exponent != 0 {
        plain.extend([".", fraction, "e", itoa::Buffer::new().format(exponent)]);
    }
    Some(ParsedNumber { plain, has_fraction: !fraction.is_empty(), is_grouped: whole.contains(grouping) })
}

/// `text` read with a decimal point, and with a decimal comma. Text with neither mark gets only the first reading.
fn readings(text: &str) -> [Option<ParsedNumber>; 2] {
    [read(text, '.', ','), text.contains(['.', ',']).then(|| read(text, ',', '.')).flatten()]
}

/// Whether text is a number in some locale.
pub(in crate::scenario) fn is_number(text: &str) -> bool {
    let may_start = |first: char| first.is_ascii_digit() || "+-−.,".contains(first);
    // Most numbers in a table are plain digits, which need no parsing.
    let is_digits = || text.bytes().all(|byte| byte.is_ascii_digit());
    text.starts_with(may_start) && (is_digits() || readings(text).iter().any(Option::is_some))
}

/// How to write a number back into a table.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scenario) enum Spelling {
    /// As the number that it replaces was written.
    AsBefore,
    /// With no thousands separator and never exactly three decimals, so that it has one reading in any table.
    Unambiguous,
}

/// How a table uses the dot and the comma in numbers, as far as its unambiguous numbers show.
#[derive(Clone, Copy, Default)]
pub(in crate::scenario) struct NumberFormat {
    /// For each mark, whether some number has it as its decimal mark.
    is_decimal: [bool; 2],
    /// For each mark, whether some number has it between thousands.
    is_grouping: [bool; 2],
    /// Commas separate its columns, which suggests decimal points unless its numbers show otherwise.
    has_comma_separator: bool,
}

impl NumberFormat {
    /// For numbers that a program wrote, with a decimal point.
    pub const POINT: Self = Self { is_decimal: [true, false], is_grouping: [false; 2], has_comma_separator: true };

    pub fn new(rows: &Rows) -> Self {
        Self { has_comma_separator: rows.separator == b',' && rows.sheet.name.is_none(), ..Self::default() }
    }

    /// The format in which to read one cell. A workbook's numbers always have a decimal point.
    pub fn of(self, cell: &Cell) -> Self {
        if cell.is_typed { Self::POINT } else { self }
    }

    /// Adds what the numbers of another column show.
    pub fn merge(&mut self, other: Self) {
        for mark in [DOT, COMMA] {
            self.is_decimal[mark] |= other.is_decimal[mark];
            self.is_grouping[mark] |= other.is_grouping[mark];
        }
    }

    /// Notes how a cell uses the marks, if it is a number with only one reading.
    pub fn learn(&mut self, cell: &Cell) {
        let text = &*cell.text;
        if cell.is_typed || !text.contains(['.', ',']) {
            return;
        }
        let (mark, reading) = match readings(text) {
            [Some(reading), None] => (DOT, reading),
            [None, Some(reading)] => (COMMA, reading),
            _ => return,
        };
        self.is_decimal[mark] |= reading.has_fraction;
        self.is_grouping[1 - mark] |= reading.is_grouped;
    }

    /// A number spelt so that Rust can parse it, or none if `text` is not a number. The error says why it is ambiguous.
    ///
    /// A single mark before exactly three digits has two readings: `1,200` is 1.2 or 1200. It is read as the same mark
    /// is used elsewhere in the table. How the table uses the other mark is not taken as proof, since a wrong guess
    /// would be out by a factor of 1,000.
    pub fn plain(self, text: &str) -> Result<Option<String>, String> {
        let (mark, small, large) = match readings(text) {
            [Some(point), Some(comma)] if point.has_fraction => (DOT, point.plain, comma.plain),
            [Some(point), Some(comma)] => (COMMA, comma.plain, point.plain),
            [point, comma] => return Ok(point.or(comma).map(|reading| reading.plain)),
        };
        match (self.is_decimal[mark], self.is_decimal[1 - mark], self.is_grouping[mark]) {
            (true, false, false) => Ok(Some(small)),
            (false, false, false) if mark == DOT && self.has_comma_separator => Ok(Some(small)),
            (false, _, true) => Ok(Some(large)),
            _ => {
                let [small, large] = [small, large].map(|plain| plain.parse().unwrap_or(f64::NAN));
                Err(format!("`{text}` is ambiguous: it may be {large} or {small}"))
            }
        }
    }

    /// `number` in the style of the `old` text of its cell: the same decimal mark, thousands separator and percent sign,
    /// and at least as many decimals.
    pub fn respell(self, old: &str, number: f64, spelling: Spelling) -> String {
        let old = if is_number(old) { old } else { "" };
        let old_digits = old.strip_suffix('%').map_or(old, str::trim_end);
        let percent_sign = &old[old_digits.len()..];
        let number = if percent_sign.is_empty() { number } else { number::tidy(number * 100.0) };

        let old_digits = old_digits.split(['e', 'E']).next().unwrap_or_default();
        let plain = self.plain(old_digits).ok().flatten().unwrap_or_default();
        let old_mark = old_digits.rfind(['.', ',']).filter(|_| plain.contains('.'));
        let (old_whole, old_fraction) = old_digits.split_at(old_mark.unwrap_or(old_digits.len()));
        let separator = old_whole.chars().find(|letter| GROUP_SEPARATORS.contains(letter) || ".,".contains(*letter));
        let uses_comma = self.is_decimal == [false, true] || separator == Some('.');
        let mark = old_fraction.chars().next().unwrap_or(if uses_comma { ',' } else { '.' });

        let digits = number.abs().to_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let mut places = fraction.len().max(old_fraction.len().saturating_sub(1));
        places += usize::from(places == 3 && spelling == Spelling::Unambiguous);
        let mut text = String::from(if number < 0.0 { "-" } else { "" });
        for (at, digit) in whole.char_indices() {
            let starts_group = at > 0 && (whole.len() - at) % 3 == 0;
            text.extend(separator.filter(|_| starts_group && spelling == Spelling::AsBefore));
            text.push(digit);
        }
        if places > 0 {
            text += &format!("{mark}{fraction:0<places$}");
        }
        text + percent_sign
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_written_back_in_its_cells_style() {
        let commas = NumberFormat { is_decimal: [false, true], ..NumberFormat::default() };
        let cases = [
            (NumberFormat::default(), "12", 15.0, "15"),
            (NumberFormat::default(), "1.50", 2.0, "2.00"),
            (NumberFormat::default(), "0,5", -0.25, "-0,25"),
            (NumberFormat::default(), "90 %", 0.07, "7 %"),
            (NumberFormat::default(), "1.200,5", 12345.0, "12.345,0"),
            (NumberFormat::default(), "1\u{a0}200", 1_000_000.0, "1\u{a0}000\u{a0}000"),
            (NumberFormat::default(), "1E+03", 1100.0, "1100"),
            (commas, "3", 2.5, "2,5"),
            (commas, "", 2.5, "2,5"),
        ];
        for (number_format, old, number, new) in cases {
            assert_eq!(number_format.respell(old, number, Spelling::AsBefore), new);
        }
        assert_eq!(commas.respell("1 000,5", 1125.125, Spelling::Unambiguous), "1125,1250");
    }
}
