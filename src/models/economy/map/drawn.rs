//! Maps drawn as text.

use std::ops::Range;
use std::sync::Arc;

use super::grid::Grid;
use super::{Flood, Map};
use crate::models::economy::geometry::{Rect, Tile};
use crate::models::economy::params::{LONGEST_SIDE, MapParams, Water};
use crate::params::Mistake;

/// A drawn map, with what it was read from, so that the points of a sweep can share it.
#[derive(Debug)]
pub struct Drawing {
    pub map: Map,
    source: MapParams,
    water: Water,
}

impl Drawing {
    /// The map that `params` draws, if any. `last` remembers it for the next call. If `spawn` is not on
    /// dry land, the map has no land.
    pub fn of(
        params: &MapParams,
        water: Water,
        spawn: Tile,
        last: &mut Option<Arc<Self>>,
    ) -> Result<Option<Arc<Self>>, Mistake> {
        let (path, text) = match (&params.rows, &params.file) {
            (None, None) => return Ok(None),
            (Some(rows), None) => ("map.rows", &**rows),
            (None, Some(file)) => ("map.file", file.text()),
            (Some(_), Some(_)) => return Err(Mistake::new("map.file", "give `map.rows` or `map.file`, not both")),
        };
        let still_holds = |last: &Arc<Self>| {
            let known = last.source.rows.as_deref().or(last.source.file.as_ref().map(|file| file.text()));
            let same_text = known.is_some_and(|known| std::ptr::eq(known, text) || known == text);
            same_text && last.water == water && last.map.land.contains(spawn)
        };
        if !last.as_ref().is_some_and(still_holds) {
            let (mut map, wet) = parse(path, text)?;
            map.lakes = rectangles(&wet);
            if water == Water::Block {
                map.lakes.iter().for_each(|lake| map.land.remove_all(lake));
                map.keep_reachable(spawn, &mut Flood::default());
            }
            *last = Some(Arc::new(Self { map, source: params.clone(), water }));
        }
        Ok(last.clone())
    }
}

/// The map with no water, and the water. Spaces round a row, and blank lines round the map, are skipped.
fn parse(path: &str, text: &str) -> Result<(Map, Grid), Mistake> {
    let lines = text.trim_end().lines().enumerate().skip_while(|(_, line)| line.trim().is_empty());
    let Some((_, first)) = lines.clone().next() else { return Err(Mistake::new(path, "the map has no rows")) };
    let (width, height) = (first.trim().chars().count(), lines.clone().count());
    if width.max(height) > LONGEST_SIDE as usize {
        let message = format!("the map is {width} by {height} tiles, over the limit of {LONGEST_SIDE} a side");
        return Err(Mistake::new(path, message));
    }
    let (mut map, mut wet) = (Map::default(), Grid::default());
    map.reset(width as u32, height as u32);
    wet.reset(width as u32, height as u32);
    for ((number, line), y) in lines.zip(0..) {
        let indent = line.chars().take_while(|letter| letter.is_whitespace()).count();
        let mistake = |x: usize, message| Mistake::new(path, message).in_text(number, indent + x);
        let length = line.trim().chars().count();
        if length != width {
            let message = format!("row {} has {length} tiles, but the first row has {width}", y + 1);
            return Err(mistake(length.min(width), message));
        }
        for (x, letter) in line.trim().chars().enumerate() {
            let tile = Tile { x: x as u32, y };
            match letter {
                '.' => {}
                'o' | 'O' => map.ore.insert(tile),
                'g' | 'G' => [&mut map.ore, &mut map.gems].into_iter().for_each(|grid| grid.insert(tile)),
                '~' => wet.insert(tile),
                _ => {
                    let found = format!("row {}, column {} is {letter:?}", y + 1, x + 1);
                    return Err(mistake(x, format!("{found}; expected `.` grass, `o` ore, `g` gems or `~` water")));
                }
            }
        }
    }
    Ok((map, wet))
}

/// Covers a set of tiles with rectangles: each run that is not covered yet, stretched down as
/// far as it fits.
fn rectangles(tiles: &Grid) -> Vec<Rect> {
    let (mut uncovered, mut rectangles) = (tiles.clone(), Vec::new());
    let fits = |y: u32, columns: &Range<u32>| tiles.first(false, y, columns.clone()).is_none();
    for y in 0..tiles.height() {
        for columns in tiles.runs(y, 0..tiles.width()) {
            if uncovered.first(true, y, columns.clone()).is_some() {
                let bottom = (y..tiles.height()).find(|&y| !fits(y, &columns)).unwrap_or(tiles.height());
                let rect = Rect { columns, rows: y..bottom };
                uncovered.remove_all(&rect);
                rectangles.push(rect);
            }
        }
    }
    rectangles
}
