//! Maps drawn as text, with a character for each tile.

use super::Sketch;
use super::canvas::Canvas;
use super::legend::meanings;
use crate::models::economy::geometry::Tile;
use crate::models::economy::params::{Ground, Legend};
use crate::params::{Mistake, Mistakes};

/// The characters that need no legend.
const BUILT_IN: [(char, Ground); 6] = [
    ('.', Ground::Grass),
    ('o', Ground::Ore),
    ('O', Ground::Ore),
    ('g', Ground::Gems),
    ('G', Ground::Gems),
    ('~', Ground::Water),
];

/// A row of tiles, and where it starts in the text.
struct Row<'a> {
    tiles: &'a str,
    line: usize,
    column: usize,
}

/// Reads the text of the parameter at `path`.
pub fn read(path: &'static str, text: &str, legend: Option<&Legend>) -> Result<Sketch, Mistakes> {
    let mut meanings = meanings(legend, |key| key.parse::<char>().ok())?;
    for (letter, ground) in BUILT_IN {
        meanings.entry(letter).or_insert(ground.into());
    }
    let rows = rows(text, |letter| letter.is_whitespace() && !meanings.contains_key(&letter));
    let width = rows.first().map_or(0, |row| row.tiles.chars().count());
    let mistake = |x: usize, y: usize, message| Mistake::new(path, message).in_text(rows[y].line, rows[y].column + x);
    let mut canvas = Canvas::new(path, width, rows.len())?;
    for (y, row) in rows.iter().enumerate() {
        let length = row.tiles.chars().count();
        if length != width {
            let message = format!("row {} has {length} tiles, but the first row has {width}", y + 1);
            return Err(mistake(length.min(width), y, message).into());
        }
        for (letter, x) in row.tiles.chars().zip(0..) {
            canvas.paint(Tile { x, y: y as u32 }, letter, meanings.get(&letter));
        }
    }
    canvas.finish(|letter, Tile { x, y }, tiles| {
        let found = format!("row {}, column {} is {letter:?} ({tiles} in all)", y + 1, x + 1);
        let expected = "expected `.` grass, `o` ore, `g` gems, `~` water or a character of `map.legend`";
        mistake(x as usize, y as usize, format!("{found}; {expected}"))
    })
}

/// The lines of the text, without the blank characters round each and the blank lines round them all.
fn rows(text: &str, is_blank: impl Fn(char) -> bool + Copy) -> Vec<Row<'_>> {
    let row = |(line, text)| Row {
        tiles: str::trim_matches(text, is_blank),
        line,
        column: text.chars().take_while(|&letter| is_blank(letter)).count(),
    };
    text.trim_end_matches(is_blank).lines().enumerate().map(row).skip_while(|row| row.tiles.is_empty()).collect()
}
