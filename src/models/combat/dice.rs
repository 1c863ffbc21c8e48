//! Dice in the usual notation, such as `2d6+3`.

use std::str::FromStr;

use crate::model::Stream;

const MOST_DICE: u32 = 100;
const MOST_SIDES: u32 = 1_000_000;

/// Some dice of one size, and a number that is added to their sum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Dice {
    count: u32,
    sides: u32,
    modifier: i32,
}

impl Dice {
    /// A roll. A negative modifier cannot take it below 0.
    pub fn roll(self, random: &mut Stream) -> f64 {
        let sum: u32 = (0..self.count).map(|_| 1 + random.below(self.sides)).sum();
        (f64::from(sum) + f64::from(self.modifier)).max(0.0)
    }

    pub fn can_vary(self) -> bool {
        self.sides > 1
    }

    fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| digits.trim().parse::<u32>().ok().filter(|_| !digits.contains('+'));
        let (count, rest) = text.split_once(['d', 'D'])?;
        let (sides, modifier) = match (rest.split_once('+'), rest.split_once('-')) {
            (Some((sides, bonus)), _) => (sides, i32::try_from(number(bonus)?).ok()?),
            (_, Some((sides, penalty))) => (sides, -i32::try_from(number(penalty)?).ok()?),
            _ => (rest, 0),
        };
        let count = if count.trim().is_empty() { 1 } else { number(count)? };
        Some(Self { count, sides: number(sides)?, modifier })
    }
}

impl FromStr for Dice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let dice =
            Self::parse(text).ok_or_else(|| format!("`{text}` is not dice; expected a form like `1d8` or `2d6+3`"))?;
        if !(1..=MOST_DICE).contains(&dice.count) || !(1..=MOST_SIDES).contains(&dice.sides) {
            return Err(format!("`{text}` is out of range; expected 1 to {MOST_DICE} dice of 1 to {MOST_SIDES} sides"));
        }
        Ok(dice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dice_are_read_as_people_type_them() {
        for (text, count, sides, modifier) in
            [("1d8", 1, 8, 0), ("2d6+3", 2, 6, 3), (" 2 D 6 - 1 ", 2, 6, -1), ("d20", 1, 20, 0)]
        {
            assert_eq!(text.parse(), Ok(Dice { count, sides, modifier }));
        }
        for text in
            ["8", "d", "1d", "0d6", "1d0", "101d6", "1d6+", "1d6+1d4", "1d6++1", "-1d6", "1.5d6", "1d6*2", "1 0d6"]
        {
            assert!(text.parse::<Dice>().is_err(), "{text}");
        }
    }
}
