//! What the symbols of a drawn map stand for.

use std::collections::BTreeMap;

use crate::models::economy::params::{Ground, Legend, LegendEntry};
use crate::params::{Either, Mistake, Mistakes, Name};

/// What one symbol stands for.
#[derive(Debug, Clone, PartialEq)]
pub struct Meaning {
    pub ground: Ground,
    /// What the ore or gems are worth, if not the usual.
    pub value: Option<u32>,
    pub start: Option<Name>,
}

impl From<Ground> for Meaning {
    fn from(ground: Ground) -> Self {
        Self { ground, value: None, start: None }
    }
}

/// The legend's entries for one kind of map, by the symbols that `symbol_of` reads from their keys.
///
/// Keys that it cannot read are left out, so that one legend can serve a sweep over maps of different kinds.
pub fn meanings<S: Ord>(
    legend: Option<&Legend>,
    symbol_of: impl Fn(&str) -> Option<S>,
) -> Result<BTreeMap<S, Meaning>, Mistakes> {
    let (mut meanings, mut mistakes) = (BTreeMap::new(), Mistakes::default());
    for (key, entry) in legend.iter().flat_map(|legend| legend.iter()) {
        let mut refuse = |problem: &str| mistakes.push(Mistake::new("map.legend", format!("{key:?} {problem}")));
        let meaning = match entry {
            Either::Plain(ground) => Meaning::from(*ground),
            Either::Table(table) => match &**table {
                &LegendEntry { ore: value @ Some(_), gems: None, start: None } => {
                    Meaning { value, ..Ground::Ore.into() }
                }
                &LegendEntry { ore: None, gems: value @ Some(_), start: None } => {
                    Meaning { value, ..Ground::Gems.into() }
                }
                LegendEntry { ore: None, gems: None, start: start @ Some(_) } => {
                    Meaning { start: start.clone(), ..Ground::Grass.into() }
                }
                _ => {
                    refuse("needs exactly one of `ore`, `gems` and `start`");
                    continue;
                }
            },
        };
        let earlier = symbol_of(key).and_then(|symbol| meanings.insert(symbol, meaning.clone()));
        if earlier.is_some_and(|earlier| earlier != meaning) {
            refuse("is in the legend twice, spelt in two ways and with two meanings");
        }
    }
    mistakes.into_result().map(|()| meanings)
}
