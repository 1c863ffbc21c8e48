//! Rounds and formats numbers. A result is rounded once, and written so that reading it back gives the same bits. The
//! functions at the end format numbers for people to read.

/// Significant digits kept. Digits before the point are always kept.
const DIGITS: i32 = 9;

/// The powers of ten that an `f64` holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// `value` to nine significant digits. What is not finite becomes NaN, the empty cell.
#[inline]
pub(crate) fn round(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    if nearest_whole(value) - value == 0.0 { value + 0.0 } else { round_fraction(value) }
}

/// Rounds by adding and subtracting a number so large that the sum has no bits left for a fraction. That is quicker
/// than `f64::round`, for which a portable x86-64 build has no instruction. It is exact for magnitudes up to 2^51.
#[inline]
fn nearest_whole(value: f64) -> f64 {
    const LARGE: f64 = (3u64 << 51) as f64;
    value + LARGE - LARGE
}

/// The slow path of [`round`].
fn round_fraction(value: f64) -> f64 {
    let size = value.abs();
    if !size.is_finite() {
        return f64::NAN;
    } else if size >= 1e15 {
        return value;
    } else if size < 1e-13 {
        return format!("{value:.*e}", DIGITS as usize - 1).parse().unwrap_or(0.0);
    }
    // 1233 / 4096 is log10(2), so this is the decimal exponent or one less.
    let exponent = (((size.to_bits() >> 52) as i32 - 1023) * 1233) >> 12;
    let mut places = (DIGITS - 1 - exponent).clamp(0, 22) as usize;
    places -= usize::from(places > 0 && size * POWERS_OF_TEN[places] >= POWERS_OF_TEN[DIGITS as usize]);
    // Both numbers are exact, so the quotient is the `f64` nearest the decimal, as parsing gives.
    ((size * POWERS_OF_TEN[places] + 0.5) as i64 as f64 / POWERS_OF_TEN[places]).copysign(value)
}

/// Appends `value`, rounded, as a plain decimal; or nothing if it is not finite.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, value: f64) {
    if value as u32 as f64 == value { write_whole(out, value as u64) } else { write_other(out, value) }
}

/// The slow path of [`write`], for a value that is not a `u32`.
fn write_other(out: &mut Vec<u8>, value: f64) {
    let value = round(value);
    // `zmij` quickly writes the shortest text that reads back as the value, which is its rounded digits. Outside this
    // range it would use an exponent, so the standard library, which never does, takes over.
    if (1e-4..1e15).contains(&value.abs()) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(value);
        out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    } else if value.is_finite() {
        out.extend_from_slice(value.to_string().as_bytes());
    }
}

#[inline]
pub(crate) fn write_whole(out: &mut Vec<u8>, whole: u64) {
    let Some(&[digits @ .., length]) = SMALL_WHOLES.get(whole as usize) else {
        return out.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    };
    // Copying all four bytes and then truncating avoids a branch on the length, which would often be mispredicted.
    out.extend_from_slice(&digits);
    out.truncate(out.len() - digits.len() + usize::from(length));
}

/// For each number below 10,000: up to four ASCII digits, and in the last byte how many there are. Most cells are such
/// numbers.
static SMALL_WHOLES: [[u8; 5]; 10_000] = {
    let (mut table, mut whole) = ([[b'0', 0, 0, 0, 1]; 10_000], 1);
    while whole < table.len() {
        let mut entry = if whole < 10 { [0; 5] } else { table[whole / 10] };
        entry[entry[4] as usize] = b'0' + (whole % 10) as u8;
        entry[4] += 1;
        table[whole] = entry;
        whole += 1;
    }
    table
};

/// `None` for NaN, which stands for an empty cell.
pub(crate) fn present(value: f64) -> Option<f64> {
    (!value.is_nan()).then_some(value)
}

/// `value` to twelve digits, which removes the error that arithmetic on decimal fractions leaves.
pub(crate) fn tidy(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.11e}").parse().unwrap_or(value) }
}

/// What [`write`] appends.
pub(crate) fn text(value: f64) -> String {
    let mut out = Vec::new();
    write(&mut out, value);
    out.into_iter().map(char::from).collect()
}

/// `value` to about four digits, for a person to read; a dash for an empty cell.
pub(crate) fn brief(value: f64) -> String {
    if !value.is_finite() {
        return "-".into();
    }
    text(if value.abs() >= 1000.0 { value.round() } else { format!("{value:.3e}").parse().unwrap_or(value) })
}

/// A share as a percentage that reads as 0% or 100% only if it is.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        percent if percent > 99.95 && percent < 100.0 => ">99.9%".into(),
        percent => format!("{}%", text((percent * 10.0).round() / 10.0)),
    }
}

/// A count with its noun: `1 point`, `12,000 matches`.
pub(crate) fn count(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", indicatif::HumanCount(count))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stream;

    #[test]
    fn cells_are_plain_decimals_of_nine_digits() {
        let cases = [
            (0.1 + 0.2, "0.3"),
            (-0.0, "0"),
            (-12.0, "-12"),
            (2.0 / 3.0, "0.666666667"),
            (999.999_999_99, "1000"),
            (0.099_999_999_999, "0.1"),
            (-0.000_012_5, "-0.0000125"),
            (123_456_789_012.0, "123456789012"),
            (1.234_567_891_2e-20, "0.0000000000000000000123456789"),
            (1e21, "1000000000000000000000"),
            (f64::NAN, ""),
            (f64::INFINITY, ""),
        ];
        for (value, cell) in cases {
            assert_eq!(text(value), cell);
        }
    }

    #[test]
    fn a_cell_reads_back_as_the_rounded_value() {
        let mut stream = Stream::new(1, "numbers");
        for _ in 0..100_000 {
            let value = stream.between(-1.0, 1.0) * libm::pow(10.0, stream.between(-16.0, 18.0));
            let rounded = round(value);
            assert!((rounded - value).abs() <= value.abs() * 5.1e-9, "{value} became {rounded}");
            assert_eq!(text(rounded).parse(), Ok(rounded));
            assert_eq!(text(rounded), text(value));
        }
    }
}
