//! Refuses an axis, a range to tune or an assignment that would have no effect: one on a computed value, on a cell that
//! reaches no model, or on a cell whose parameter is varied too.

use super::Scenario;
use super::address::{Address, AddressMap, AddressSet};
use crate::error::{Diagnostic, Error, Result, gather};
use crate::source::Place;

/// A key that decides which names a model starts with. It takes effect when the section is made, so it cannot vary.
pub(super) const BUILT_INS: &str = "built_ins";

/// One column of an axis, or one key of `[tune.vary]` or of `[set]`.
struct VariedKey {
    name: String,
    place: Place,
    addresses: Vec<Address>,
}

impl VariedKey {
    fn refuse(&self, why: &str, help: &str) -> Error {
        Diagnostic::at(&self.place, format!("`{}`: {why}", self.name)).help(help.to_owned()).into()
    }
}

impl Scenario {
    pub(super) fn refuse_conflicts(&self) -> Result<()> {
        let mut varied: Vec<VariedKey> = Vec::new();
        for column in self.columns().filter(|column| !column.sets_nothing()) {
            let addresses = column.writes().into_iter().map(|(address, _)| address.clone()).collect();
            varied.push(VariedKey { name: column.name.clone(), place: column.place.clone(), addresses });
        }
        for (entry, targets) in self.tune_vary_entries() {
            let addresses =
                targets.into_iter().map(|target| target.address).filter(|address| !self.pinned.holds(address));
            varied.push(VariedKey {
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
        self.refuse_unused_cells(varied)
    }

    /// Refuses each of these keys, and each key of `[set]`, that changes only cells which nothing reads.
    fn refuse_unused_cells(&self, varied: Vec<VariedKey>) -> Result<()> {
        let read_by_formulas = self.read_by_formulas();
        let is_used = |cell: &Address| {
            read_by_formulas.overlaps(cell) || (0..self.sections.len()).any(|section| self.affects(cell, section))
        };
        let assigned = self.table("set")?.iter().filter(|entry| super::is_cell_path(&entry.key)).map(|entry| {
            let addresses =
                self.targets(&entry.key, &entry.place).unwrap_or_default().into_iter().map(|target| target.address);
            VariedKey { name: entry.key.to_string(), place: entry.place.clone(), addresses: addresses.collect() }
        });
        gather(varied.into_iter().chain(assigned).map(|varied| {
            // A `*` may take in some cells that nothing uses.
            let cells: Vec<&Address> = varied.addresses.iter().filter(|address| address.is_data()).collect();
            if cells.is_empty() || cells.iter().any(|cell| is_used(cell)) {
                return Ok(());
            }
            let what =
                if super::is_cell_path(&varied.name) { "this".into() } else { format!("`{}`", self.name_of(cells[0])) };
            Err(varied.refuse(&format!("{what} reaches no model"), self.why_unused(cells[0])))
        }))
        .map(drop)
    }

    /// Refuses to vary a computed parameter, or `built_ins`.
    fn refuse_fixed(&self, varied: &VariedKey) -> Result<()> {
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
        let is_built_in_model = self.sections.get(address.section).is_some_and(|model| model.about.program.is_none());
        is_built_in_model && address.path.last().is_some_and(|key| &**key == BUILT_INS)
    }

    /// Refuses to vary a parameter in one place and the cell that feeds it in another, as the first would hide the second.
    fn refuse_varied_with_its_cell(&self, all: &[VariedKey]) -> Result<()> {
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
