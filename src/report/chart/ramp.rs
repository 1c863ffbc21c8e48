//! Colours for values, from dark to light.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{LOST, MOSTLY_MISSING, Measure, Reading, extent, key, missing_over};

/// Viridis, whose lightness rises evenly, so that it reads in any kind of colour vision and in grey.
const STOPS: [u32; 9] = [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725];
const SHADES_A_STOP: usize = 6;
const LIGHTEST: usize = (STOPS.len() - 1) * SHADES_A_STOP;

pub(super) struct Ramp {
    /// The values of its two ends, unless every reading is mostly missing.
    ends: Option<[f64; 2]>,
    has_lost: bool,
}

impl Ramp {
    pub fn covering(mut readings: impl Iterator<Item = Reading> + Clone) -> Self {
        Self {
            ends: extent(readings.clone().map(Reading::typical)),
            has_lost: readings.any(Reading::is_mostly_missing),
        }
    }

    /// A reading that is mostly missing has no shade.
    fn shade(&self, reading: Reading) -> Option<usize> {
        let [low, high] = self.ends.filter(|_| !reading.is_mostly_missing())?;
        let is_even = high - low <= 1e-9 * high.abs();
        Some(if is_even {
            LIGHTEST / 2
        } else {
            ((reading.typical() - low) / (high - low) * LIGHTEST as f64).round() as usize
        })
    }

    pub fn is_dark(&self, reading: Reading) -> bool {
        self.shade(reading).is_some_and(|shade| shade < LIGHTEST * 3 / 5)
    }

    /// Gathers things by colour, so that thousands can be drawn as a few paths.
    pub fn group<T>(&self, things: impl Iterator<Item = (T, Reading)>) -> impl Iterator<Item = (String, Vec<T>)> {
        let mut groups = BTreeMap::<_, Vec<T>>::new();
        for (thing, reading) in things.filter(|(_, reading)| !reading.is_blank()) {
            groups.entry(self.shade(reading)).or_default().push(thing);
        }
        groups.into_iter().map(|(shade, things)| (shade.map_or(LOST.into(), hex), things))
    }

    /// The colours with their values, followed by `more` entries.
    pub fn legend(&self, measure: &Measure, more: Markup) -> Markup {
        let stops = STOPS.map(|stop| format!("#{stop:06x}")).join(",");
        html! {
            div.legend {
                span.aside { (measure.title) }
                @if let Some([low, high]) = self.ends {
                    span { (measure.show(low)) i.ramp style={ "background:linear-gradient(90deg," (stops) ")" } {} (measure.show(high)) }
                }
                (more)
                @if self.has_lost { (key(LOST, &missing_over(MOSTLY_MISSING))) }
            }
        }
    }
}

fn hex(shade: usize) -> String {
    let (stop, part) = (shade / SHADES_A_STOP, shade % SHADES_A_STOP);
    let [from, to] = [stop, stop + 1].map(|stop| STOPS[stop.min(STOPS.len() - 1)].to_be_bytes().map(usize::from));
    let [red, green, blue] =
        [1, 2, 3].map(|byte| (from[byte] * (SHADES_A_STOP - part) + to[byte] * part) / SHADES_A_STOP);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
