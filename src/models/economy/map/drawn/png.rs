//! Maps drawn as PNG images, with a pixel for each tile.

use std::io::Cursor;

use png::{Decoder, DecodingError, Transformations};

use super::canvas::Canvas;
use super::legend::meanings;
use super::{FILE, Sketch};
use crate::models::economy::geometry::Tile;
use crate::models::economy::params::Legend;
use crate::params::{Mistake, Mistakes};

/// Red, green, blue and opacity, from the highest byte down. Every invisible pixel is 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Colour(u32);

impl Colour {
    fn new(rgba: [u8; 4]) -> Self {
        Self(if rgba[3] == 0 { 0 } else { u32::from_be_bytes(rgba) })
    }

    /// Reads `#rgb`, `#rrggbb` or `#rrggbbaa`.
    fn parse(key: &str) -> Option<Self> {
        let digits = key.strip_prefix('#')?;
        let digits = match digits.len() {
            3 => digits.chars().flat_map(|digit| [digit; 2]).chain(['f'; 2]).collect(),
            6 => format!("{digits}ff"),
            8 => digits.to_owned(),
            _ => return None,
        };
        Some(Self::new(u32::from_str_radix(&digits, 16).ok()?.to_be_bytes()))
    }

    /// As a key of the legend.
    fn key(self) -> String {
        if self.0 & 0xff == 0xff { format!("#{:06x}", self.0 >> 8) } else { format!("#{:08x}", self.0) }
    }
}

pub fn read(bytes: &[u8], legend: Option<&Legend>) -> Result<Sketch, Mistakes> {
    let meanings = meanings(legend, Colour::parse)?;
    let unreadable = |cause: DecodingError| Mistake::new(FILE, format!("it cannot be read as a PNG image: {cause}"));
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let header = decoder.read_header_info().map_err(unreadable)?;
    let mut canvas = Canvas::new(FILE, header.width as usize, header.height as usize)?;
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;
    for (row, y) in pixels.chunks_exact(frame.line_size).zip(0..frame.height) {
        for (pixel, x) in row.chunks_exact(frame.color_type.samples()).zip(0..) {
            let colour = Colour::new(match *pixel {
                [grey] => [grey, grey, grey, u8::MAX],
                [grey, opacity] => [grey, grey, grey, opacity],
                [red, green, blue] => [red, green, blue, u8::MAX],
                _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
            });
            canvas.paint(Tile { x, y }, colour, meanings.get(&colour));
        }
    }
    canvas.finish(|colour, Tile { x, y }, tiles| {
        Mistake::new(
            FILE,
            format!("`map.legend` has no \"{}\", the colour of {tiles}, first at ({x}, {y})", colour.key()),
        )
    })
}
