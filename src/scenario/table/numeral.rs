//! Numbers as spreadsheets show them: `0,5`, `90 %`, `1 200`, `1,200.5`, `1E+03`.

use super::rows::NO_SEPARATOR;

/// What may stand between thousands in any locale.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A number spelt as Rust parses one, and what its spelling shows of the table's locale.
struct Reading {
    plain: String,
    has_fraction: bool,
    /// The mark that is not the decimal one stands between its thousands.
    is_grouped: bool,
}

/// `text` as a number with this decimal mark, if it can be one.
fn read(text: &str, decimal: char, grouping: char) -> Option<Reading> {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (text, shift) = text.strip_suffix('%').map_or((text, 0), |text| (text.trim_end(), -2));
    let (sign, text) =
        text.strip_prefix(['-', '−']).map_or(("", text.strip_prefix('+').unwrap_or(text)), |text| ("-", text));
    let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let mut groups = whole.split(|letter| letter == grouping || GAPS.contains(&letter));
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
    Some(Reading { plain, has_fraction: !fraction.is_empty(), is_grouped: whole.contains(grouping) })
}

/// `text` with a decimal point, and with a decimal comma. Where it has neither mark, the first will do.
fn readings(text: &str) -> [Option<Reading>; 2] {
    [read(text, '.', ','), text.contains(['.', ',']).then(|| read(text, ',', '.')).flatten()]
}

/// What a table's unambiguous numbers show of how it uses the point, and then the comma.
pub(super) struct Marks {
    is_decimal: [bool; 2],
    is_grouping: [bool; 2],
    /// Nothing but its numbers could show that it comes from a locale with decimal commas.
    is_plain: bool,
}

impl Marks {
    pub fn new(separator: u8) -> Self {
        Self { is_decimal: [false; 2], is_grouping: [false; 2], is_plain: [b',', NO_SEPARATOR].contains(&separator) }
    }

    pub fn learn(&mut self, text: &str) {
        if !text.contains(['.', ',']) {
            return;
        }
        let (mark, reading) = match readings(text) {
            [Some(reading), None] => (0, reading),
            [None, Some(reading)] => (1, reading),
            _ => return,
        };
        self.is_decimal[mark] |= reading.has_fraction;
        self.is_grouping[1 - mark] |= reading.is_grouped;
    }

    /// A number's plain spelling, none if `text` is no number, or else why it is ambiguous.
    ///
    /// Only one mark before three digits is, as in `1,200`. It takes the job that the same mark has elsewhere
    /// in the table. A wrong guess is out by a thousand times, so the other mark's job settles nothing.
    pub fn plain(&self, text: &str) -> Result<Option<String>, String> {
        let (mark, small, large) = match readings(text) {
            [Some(point), Some(comma)] if point.has_fraction => (0, point.plain, comma.plain),
            [Some(point), Some(comma)] => (1, comma.plain, point.plain),
            [point, comma] => return Ok(point.or(comma).map(|reading| reading.plain)),
        };
        match (self.is_decimal[mark], self.is_decimal[1 - mark], self.is_grouping[mark]) {
            (true, false, false) => Ok(Some(small)),
            (false, false, false) if mark == 0 && self.is_plain => Ok(Some(small)),
            (false, _, true) => Ok(Some(large)),
            _ => {
                let [small, large] = [small, large].map(|plain| plain.parse().unwrap_or(f64::NAN));
                Err(format!("`{text}` is ambiguous: it may be {large} or {small}"))
            }
        }
    }
}
