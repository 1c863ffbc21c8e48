//! The map under a sweep of the `x` and `y` of one thing.

use serde::Serialize;

use super::packed::ByteBudget;
use super::prepared_instance;
use super::selection::KeptPoint;
use crate::error::Result;
use crate::model::picture::{Mark, Picture};
use crate::results::Results;
use crate::scenario::Scenario;
use crate::scenario::axis::AxisKind;

#[derive(Serialize)]
pub(super) struct Placement {
    /// The names of the two axes.
    x: String,
    y: String,
    backdrop: Option<Backdrop>,
    note: String,
}

/// `Backdrop` in `page/chart/heat.js`. An area is its left, top, right and bottom.
#[derive(Serialize)]
struct Backdrop {
    view: [f64; 4],
    terrain: Vec<Terrain>,
    landmarks: Vec<Landmark>,
}

#[derive(Serialize)]
struct Terrain {
    label: String,
    colour: &'static str,
    areas: Vec<[f64; 4]>,
}

#[derive(Serialize, PartialEq)]
struct Landmark {
    label: String,
    at: [f64; 2],
}

/// The first pair of axes that place one thing, with the map under them if a model draws one and it fits.
pub(super) fn placement(
    results: &Results,
    scenario: Option<&Scenario>,
    kept: &[KeptPoint],
    budget: &mut ByteBudget,
) -> Result<Option<Placement>> {
    let sweep = &results.sweep;
    let swept =
        || sweep.axes.iter().filter(|axis| axis.kind == AxisKind::Sweep && axis.levels > 1).map(|axis| &axis.name);
    let mut things = swept().filter_map(|name| name.strip_suffix(".x"));
    let Some(thing) = things.find(|thing| swept().any(|name| name.strip_suffix(".y") == Some(thing))) else {
        return Ok(None);
    };
    let (x, y) = (format!("{thing}.x"), format!("{thing}.y"));
    let mut placement =
        Placement { x, y, backdrop: None, note: "A blank place was left out, or is not in view.".into() };
    let (Some(scenario), [first, .., last]) = (scenario, kept) else { return Ok(Some(placement)) };

    let [Some(mut backdrop), Some(other)] = [first, last].map(|it| draw(scenario, thing, it.point, sweep.first_seed))
    else {
        return Ok(Some(placement));
    };
    // A landmark that moves between the two points is the thing being placed, and is no part of the map.
    backdrop.landmarks.retain(|landmark| other.landmarks.contains(landmark));
    if !budget.spend_on(&backdrop) {
        placement.note += " The map itself did not fit in the page.";
        return Ok(Some(placement));
    }
    if sweep.random || sweep.axes.iter().filter(|axis| axis.levels > 1).count() > 2 {
        let (seed, point) = (sweep.first_seed, first.point + 1);
        placement.note += &format!(" The map is that of seed {seed} at point {point}; other matches may have another.");
    }
    Ok(Some(Placement { backdrop: Some(backdrop), ..placement }))
}

/// The map of one match of the model that has `thing`. A page does without it if that match cannot be drawn.
fn draw(scenario: &Scenario, thing: &str, point: u32, seed: u64) -> Option<Backdrop> {
    let section = scenario.sections.iter().position(|part| thing.split('.').next() == Some(part.about.name))?;
    let pictures = prepared_instance(scenario, section, point)?.draw_all(seed).ok()?;
    // A siege has several pictures, of which the first that is drawn to scale is its map.
    pictures.into_iter().find(|picture| !picture.unit.is_empty()).map(Backdrop::of)
}

impl Backdrop {
    /// A picture's areas and labels, without the paths and events of its match.
    fn of(picture: Picture) -> Self {
        let [[left, top], [right, bottom]] = picture.view;
        let mut backdrop = Self { view: [left, top, right, bottom], terrain: Vec::new(), landmarks: Vec::new() };
        for layer in picture.layers {
            let mut areas = Vec::new();
            for mark in layer.marks {
                match mark {
                    Mark::Area([left, top], [right, bottom]) => areas.push([left, top, right, bottom]),
                    Mark::Label(at, label) => backdrop.landmarks.push(Landmark { label, at }),
                    _ => {}
                }
            }
            if !areas.is_empty() {
                backdrop.terrain.push(Terrain { label: layer.label, colour: layer.colour.hex(), areas });
            }
        }
        backdrop
    }
}
