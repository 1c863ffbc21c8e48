//! Refuses an axis, a range to tune or an assignment that would not do what it says.

use super::Scenario;
use super::address::{Address, AddressMap, AddressSet};
use crate::error::{Diagnostic, Error, Result, gather};
use crate::source::Place;

/// A key that decides which names a model starts with. It takes effect when the section is made, so it cannot vary.
pub(super) const BUILT_INS: &str = "built_ins";

/// One column of an axis, or one key of `[tune.vary]` or of `[set]`.
struct Varied {
    name: String,
    place: Place,
    addresses: Vec<Address>,
}

impl Varied {
    fn refuse(&self, why: &str, help: &str) -> Error {
        Diagnostic::at(&self.place, format!("`{}`: {why}", self.name)).help(help.to_owned()).into()
    }
}

impl Scenario {
    pub(super) fn check_varied(&self) -> Result<()> {
        let mut varied: Vec<Varied> = Vec::new();
        for column in self.columns().filter(|column| !column.sets_nothing()) {
            let addresses = column.writes().into_iter().map(|(address, _)| address.clone()).collect();
            varied.push(Varied { name: column.name.clone(), place: column.place.clone(), addresses });
        }
        for (entry, targets) in self.tuned_targets() {
            let addresses =
                targets.into_iter().map(|target| target.address).filter(|address| !self.pinned.holds(address));
            varied.push(Varied {
                name: entry.key.to_string(),
                place: entry.place.clone(),
                addresses: addresses.collect(),
            });
        }
        gather(varied.iter().map(|varied| self.refuse_fixed(varied)))?;
        if self.data.values.is_none() {
            return Ok(());
        }
        self.refuse_varied_with_its_cell(&varied)?;

        let read_by_formulas = self.read_by_formulas();
        let is_used = |cell: &Address| {
            read_by_formulas.overlaps(cell) || (0..self.sections.len()).any(|section| self.affects(cell, section))
        };
        let assigned = self.table("set")?.iter().filter(|entry| super::is_cell_path(&entry.key)).map(|entry| {
            let addresses =
                self.targets(&entry.key, &entry.place).unwrap_or_default().into_iter().map(|target| target.address);
            Varied { name: entry.key.to_string(), place: entry.place.clone(), addresses: addresses.collect() }
        });
        gather(varied.into_iter().chain(assigned).map(|varied| {
            // A `*` may take in some cells that nothing uses.
            let cells: Vec<&Address> = varied.addresses.iter().filter(|address| address.is_data()).collect();
            let is_idle = !cells.is_empty() && !cells.iter().any(|cell| is_used(cell));
            match cells.first().filter(|_| is_idle) {
                Some(cell) if super::is_cell_path(&varied.name) => {
                    Err(varied.refuse("this reaches no model", self.why_unused(cell)))
                }
                Some(cell) => {
                    Err(varied.refuse(&format!("`{}` reaches no model", self.name_of(cell)), self.why_unused(cell)))
                }
                None => Ok(()),
            }
        }))
        .map(drop)
    }

    /// Refuses to vary what is computed, or what is settled before any axis is read.
    fn refuse_fixed(&self, varied: &Varied) -> Result<()> {
        for address in &varied.addresses {
            if let Some(computed) = self.computed.definition_of(address) {
                let why = format!("`{}` is computed, so it cannot be swept or tuned", computed.name);
                return Err(varied.refuse(&why, "vary what it is computed from"));
            } else if self.is_built_ins(address) {
                let why = format!("`{BUILT_INS}` decides which names exist, so it cannot be swept or tuned");
                return Err(varied.refuse(&why, "write it in its section"));
            }
        }
        Ok(())
    }

    fn is_built_ins(&self, address: &Address) -> bool {
        let is_native = self.sections.get(address.section).is_some_and(|part| part.about.program.is_none());
        is_native && address.path.last().is_some_and(|key| &**key == BUILT_INS)
    }

    /// Refuses to vary a parameter in one place and the cell that feeds it in another, as the first would hide the second.
    fn refuse_varied_with_its_cell(&self, all: &[Varied]) -> Result<()> {
        let mut varied_by = AddressMap::default();
        for varied in all {
            varied.addresses.iter().for_each(|address| varied_by.insert(address.clone(), varied));
        }
        for varied in all {
            for fed in varied.addresses.iter().flat_map(|cell| self.fed_by(cell)) {
                if let Some((_, other)) = varied_by.overlapping(&fed).find(|(_, other)| !std::ptr::eq(**other, varied))
                {
                    let why = format!("it feeds `{}`, which `{}` sets too", self.name_of(&fed), other.name);
                    return Err(varied.refuse(&why, "vary either the cell or the parameter"));
                }
            }
        }
        Ok(())
    }

    /// What `[derived]` and `run.only` read, directly or through `[computed]`.
    fn read_by_formulas(&self) -> AddressSet {
        let names = self.names_in_formulas(false);
        let targets = names.iter().flat_map(|name| self.targets_at(name, &self.root.place).unwrap_or_default());
        let direct: Vec<Address> = targets.map(|target| target.address).collect();
        let helpers = names.iter().filter_map(|name| self.computed.helper(name));
        let mut read =
            self.computed.inputs_of(helpers.chain(direct.iter().filter_map(|address| self.computed.index_of(address))));
        read.extend(direct);
        read
    }

    fn why_unused(&self, cell: &Address) -> &'static str {
        let table = cell.path.first().and_then(|name| self.root.get("data")?.get(name));
        if table.is_some_and(|table| table.get("into").is_some()) {
            "no parameter reads its column, or a value in the section or in [set] overrides the one that does; see `columns`"
        } else {
            "give its table an `into`, or use it in [computed]; only a program that is started for each match is handed the \
             file itself, and never a workbook"
        }
    }
}
