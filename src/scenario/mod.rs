//! Scenario files: TOML in, checked sections and axes out.
//!
//! Every value is checked here against its shape, with its place in the file. Whether a point's values
//! fit together is for its model to say, which [`crate::runner::plan`] asks.
//!
//! [`Scenario::read_in_project`] goes through these steps:
//!
//! 1. `node` parses each file, and `layers` merges them and `--set` into one document.
//! 2. `check` turns each model's table into values, and `data` adds the rows of the game's own files.
//! 3. `assignments` applies `[set]`.
//! 4. `axis`, `cases`, `sample`, `points_table` and `matchups` make the axes, and `grid` crosses them.
//! 5. `computed` and `tune` read their tables, and `conflicts` refuses what is varied to no effect.
//!
//! After that, `point_values` gives a model the values of a point, and `blame` finds where a bad one was written.
//! `save`, `tuned` and `changes` write a scenario back out.
//!
//! The comments in this folder use these terms:
//!
//! | term | meaning |
//! | --- | --- |
//! | section | one model's table, such as `[economy]` |
//! | layer | one file in a chain of `extends`, or the command line. A higher layer overrides a lower one. |
//! | target | a parameter that a path names, with its type and limits. The tuner's `[[tune.targets]]` are *bands*. |
//! | own value | a parameter's value where no axis or formula sets it: the default, or what is written or assigned |
//! | pinned | assigned by `--set` or `[set]`, so that no axis changes it |
//! | level | one position along an axis. A point has one level of each axis. |
//! | reach | the parameters that an axis sets at one level or more |
//! | overrides | the values that `tune` or `sensitivity` lays over a point |
//! | free-form | with no declared type, as an outside program's parameters and the cells of data files are |
//! | feed | to turn a row of a data file into a model's parameters, as `into` asks |

mod address;
mod assignments;
pub(crate) mod axis;
pub(crate) mod band;
mod blame;
mod cases;
pub(crate) mod changes;
pub(crate) mod check;
mod computed;
mod conflicts;
mod data;
pub(crate) mod domain;
mod expression;
pub(crate) mod formula;
mod free_form;
pub(crate) mod gate;
mod grid;
mod insertion;
pub(crate) mod layers;
pub(crate) mod matchups;
pub(crate) mod metrics;
mod names;
pub(crate) mod node;
pub(crate) mod path;
mod point_values;
mod points_table;
pub(crate) mod project;
pub(crate) mod run;
pub(crate) mod sample;
pub(crate) mod save;
pub(crate) mod selector;
mod splice;
mod table;
pub(crate) mod target;
pub(crate) mod tune;
pub(crate) mod tuned;
mod typos;
pub(crate) mod vary;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::address::{Address, AddressMap, AddressSet};
use self::axis::Axis;
use self::computed::Computed;
use self::data::{DATA, Data};
use self::gate::GateTables;
use self::layers::{Layer, Layers};
use self::matchups::Matchups;
use self::node::{Entry, Node};
use self::project::Project;
use self::run::Run;
use self::selector::Setting;
use self::target::Target;
use self::tune::Tuning;
use crate::error::{Diagnostic, Error, Result, both, gather};
use crate::grid::Grid;
use crate::model::engine::{self, About, Engine, Section};
use crate::model::{Declaration, Model};
use crate::params::{Editor, KeyIndex, Limits, Mistake, Mistakes, Name, Param, Shape, Value};
use crate::source::{Place, Source};
use crate::text::{one_line, shorten};

pub(crate) const MOST_POINTS: u32 = 10_000_000;

/// The top-level keys that are not models.
pub(crate) const TABLES: [&str; 14] = [
    "extends", "run", "data", "computed", "sweep", "cases", "sample", "matchups", "derived", "metrics", "set",
    "expect", "check", "tune",
];

/// A top-level table of a scenario, as the reference and the JSON Schema describe it.
pub(crate) struct Described {
    pub name: &'static str,
    pub summary: &'static str,
    pub shape: Shape,
    pub defaults: Option<Value>,
}

impl Described {
    pub fn new<T: Param>(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, shape: T::shape(), defaults: T::default().get(&[]) }
    }

    pub fn model(engine: &dyn Engine) -> Self {
        let About { name, summary, shape, .. } = engine.about();
        Self { name, summary, shape, defaults: engine.section(&Value::Table([].into())).get(&[]) }
    }
}

/// The top-level tables that are not models, but whose keys are declared with `params!` as a model's are.
pub(crate) fn described_tables() -> Vec<Described> {
    let mut tables = vec![Described::new::<Run>("run", "How many matches to play, and at which points.")];
    tables.push(Described::new::<sample::Sample>("sample", "An axis of points spread evenly through a space."));
    tables.push(data::described());
    tables.push(Matchups::described());
    tables.push(metrics::described());
    tables.extend(GateTables::described());
    tables.push(Tuning::described());
    tables
}

/// A scenario that has been read and checked.
pub(crate) struct Scenario {
    pub source: Arc<Source>,
    /// All the layers as one document, for the tables that other modules read.
    pub root: Node,
    pub run: Run,
    pub metrics: Vec<Declaration>,
    pub gate: GateTables,
    pub tuning: Tuning,
    /// None without `[matchups]`, and also if a seat is pinned, as not every pair is then played.
    pub matchups: Option<Matchups>,
    /// In the order in which the models were added to the simulator, not that of the file.
    pub sections: Vec<ModelSection>,
    pub axes: Vec<Axis>,
    pub grid: Grid,
    /// All that `--set` and `[set]` assign. The sections' own values include it.
    pub assigned: Vec<Setting>,
    /// What the user should know about how their files were read.
    pub notes: Vec<String>,
    /// Every parameter that `--set` or `[set]` pins, with the layer of its assignment.
    pinned: AddressMap<Layer>,
    /// The pinned values that an axis would undo, and that are therefore set again at every point.
    pins: Vec<Setting>,
    /// What `[set]` assigns in the scenario's own file.
    set_in_own_file: AddressSet,
    layers: Layers,
    data: Data,
    computed: Computed,
    /// Where each value in the sections' tables is written.
    written: AddressMap<Place>,
    /// The free-form parameters whose whole numbers are made real, as an axis gives them fractions.
    reals: AddressSet,
    /// Speeds up the search of large tables among the sections' values.
    index: KeyIndex,
}

/// One model's section.
pub(crate) struct ModelSection {
    pub about: About,
    pub section: Box<dyn Section>,
    /// Its own values, defaults included.
    pub values: Option<Value>,
    /// The axes that set something in it.
    axes: Vec<usize>,
}

impl Scenario {
    /// Reads a scenario, under `assignments`: each a command-line option and its `PATH=VALUE`.
    pub(crate) fn read(
        source: Arc<Source>,
        assignments: &[(&str, String)],
        engines: &[Box<dyn Engine>],
    ) -> Result<Self> {
        Self::read_in_project(source, assignments, engines, None)
    }

    /// As [`Self::read`], where `project` is the folder given to `--root`, if one was.
    pub(crate) fn read_in_project(
        source: Arc<Source>,
        assignments: &[(&str, String)],
        engines: &[Box<dyn Engine>],
        project: Option<&Path>,
    ) -> Result<Self> {
        let models: Vec<About> = engines.iter().map(|engine| engine.about()).collect();
        let (layers, root) = Layers::read(&source, assignments, &models)?;
        let names: Vec<&str> = models.iter().map(|model| model.name).collect();
        root.allow_keys("", &[&names, &TABLES[..]].concat())?;
        let present: Vec<(&dyn Engine, About)> = engines
            .iter()
            .map(|engine| &**engine)
            .zip(models)
            .filter(|(_, about)| root.get(about.name).is_some())
            .collect();
        if present.is_empty() {
            let help = format!("add one of these, even empty: [{}]", names.join("], ["));
            return Err(Diagnostic::at(&root.place, "the scenario has no model section").help(help).into());
        }
        let models: Vec<&About> = present.iter().map(|(_, about)| about).collect();
        let tables = gather(models.iter().map(|About { name, shape, .. }| {
            check::check(root.nearest(&[Name::from(*name)]), name, shape, Limits::NONE)
        }));
        let (mut scenario, tables) = both(Self::without_sections(source, layers, root, &models), tables)?;

        // Cells are assigned before they feed the sections, and the sections' parameters after.
        let (cells, parameters): (Vec<_>, Vec<_>) =
            scenario.table("set")?.iter().cloned().partition(|entry| is_cell_path(&entry.key));
        if let Some(data) = scenario.root.get(DATA) {
            let project = Project::of(&scenario.source.path, project)?;
            scenario.data = Data::read(data.table(DATA)?, &project, &models, &mut scenario.notes)?;
        }
        scenario.apply_assignments(&cells)?;
        for ((engine, about), written) in present.into_iter().zip(tables) {
            scenario.refuse_typos(&Described::model(engine))?;
            let written = scenario.with_fed_rows(scenario.sections.len(), about.name, written)?;
            scenario.sections.push(ModelSection::new(about, engine.section(&written)));
        }
        scenario.apply_assignments(&parameters)?;

        scenario.read_axes()?;
        scenario.read_computed()?;
        scenario.cross_axes()?;
        scenario.tuning = Tuning::read(&scenario)?;
        scenario.refuse_conflicts()?;
        Ok(scenario)
    }

    /// A scenario with the tables that depend on no other, and nothing else yet.
    fn without_sections(source: Arc<Source>, layers: Layers, root: Node, models: &[&About]) -> Result<Self> {
        let run = root.get("run").map_or_else(|| Ok(Run::default()), |run| check::read(run, "run"));
        let (run, (gate, metrics)) = both(run, both(GateTables::read(&root), metrics::read(&root)))?;
        let mut written = AddressMap::default();
        for (section, about) in models.iter().enumerate() {
            let whole = Address { section, path: Vec::new() };
            layers::list_written(root.nearest(&[about.name.into()]), &about.shape, whole, &mut written);
        }
        Ok(Self {
            source,
            root,
            run,
            metrics,
            gate,
            tuning: Tuning::default(),
            matchups: None,
            sections: Vec::new(),
            axes: Vec::new(),
            grid: Grid::default(),
            assigned: Vec::new(),
            notes: Vec::new(),
            pinned: AddressMap::default(),
            pins: Vec::new(),
            set_in_own_file: AddressSet::default(),
            layers,
            data: Data::default(),
            computed: Computed::default(),
            written,
            reals: AddressSet::default(),
            index: KeyIndex::default(),
        })
    }

    /// The entries of a top-level table, or none if the scenario has no such table.
    pub(crate) fn table(&self, key: &str) -> Result<&[Entry]> {
        self.root.get(key).map_or(Ok(&[]), |node| node.table(key))
    }

    /// The index of a model's section.
    fn section_named(&self, name: &str) -> Option<usize> {
        self.sections.iter().position(|model| model.about.name == name)
    }

    fn read_axes(&mut self) -> Result<()> {
        // Cases come first, as they may add names that the other axes' paths go through.
        self.axes = gather(self.table("cases")?.iter().map(|entry| Axis::cases(self, entry)))?;
        let sweeps = gather(self.table("sweep")?.iter().map(|entry| Axis::sweep(self, entry)))?;
        let sample = self.root.get("sample").map(|table| Axis::sample(self, table)).transpose()?;
        let (table, notes) = self.run.points.as_ref().map(|file| Axis::table(self, &file.0)).transpose()?.unzip();
        self.notes.extend(notes.unwrap_or_default());
        self.axes.splice(..0, table.into_iter().chain(sample));
        self.axes.extend(sweeps);
        if let Some(table) = self.root.get("matchups") {
            let (matchups, seats) = Matchups::read(self, table)?;
            self.axes.extend(seats);
            self.matchups = Some(matchups);
        }
        // A `*` is an error if it would miss a name that only a case adds. `[set]` was read before the cases, so its
        // paths are checked again.
        let mut starred = self.table("set")?.iter().filter(|entry| entry.key.contains('*'));
        starred.try_for_each(|entry| self.targets(&entry.key, &entry.place).map(drop))?;

        self.pin_axes();
        // The seats are the last two axes, and a pinned one is left with one level.
        let has_both_seats = self.axes.iter().rev().take(2).all(|seat| seat.len > 1);
        self.matchups.take_if(|_| !has_both_seats);
        self.unify_number_types();
        Ok(())
    }

    /// Whether something was written in a file that this one extends.
    pub(crate) fn inherits(&self, place: &Place) -> bool {
        self.layers.of(place) < self.layers.own_file()
    }

    /// Every file that the scenario reads, its own first.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut sources = self.layers.sources().to_vec();
        sources.reverse();
        let mut seen: HashSet<*const Source> = sources.iter().map(Arc::as_ptr).collect();
        let mut paths: Vec<PathBuf> = sources.iter().map(|source| source.path.clone()).collect();
        sources.extend(self.layers.options().iter().cloned());
        while let Some(source) = sources.pop() {
            for (_, named) in source.named_files().into_iter().filter(|(_, named)| seen.insert(Arc::as_ptr(named))) {
                paths.push(named.path.clone());
                sources.push(named);
            }
        }
        paths
    }

    /// The files of `[data]`.
    pub(crate) fn data_files(&self) -> impl Iterator<Item = PathBuf> {
        self.data.tables.iter().map(|table| table.contents.file.path.clone())
    }

    /// The whole path of a parameter or a cell.
    pub(crate) fn name_of(&self, address: &Address) -> String {
        let first = self.sections.get(address.section).map_or(DATA, |model| model.about.name);
        address.path.iter().fold(first.into(), |path: String, key| node::join(&path, &path::spell_key(key)))
    }

    /// Whether a formula may name this parameter although it has no value. `convoy.lines.main.mix.wasp` counts as 0 in
    /// a mix with no wasps, provided that `wasp` is a name somewhere in the section.
    fn may_be_absent(&self, target: &Target) -> bool {
        let (Some(model), Some(key)) = (self.sections.get(target.address.section), target.address.path.last()) else {
            return false;
        };
        target.absent_is_zero && model.values.as_ref().is_some_and(|values| values.mentions(key))
    }

    /// The command line of the outside program that plays a section, if one does.
    pub(crate) fn program(&self) -> Option<&[String]> {
        self.sections.iter().find_map(|model| model.about.program.as_deref())
    }
}

/// Whether a path names cells of a data file.
fn is_cell_path(path: &str) -> bool {
    let keys = path::split(path);
    &*keys[0] == DATA && !data::is_own_key(&keys)
}

/// The note that lists the columns of a table that no parameter reads, if there are any.
fn unused_columns_note<'a>(table: &str, headings: impl Iterator<Item = &'a str>) -> Option<String> {
    list_in_note(headings)
        .map(|headings| format!("`{table}`: these columns match no parameter, and are passed over: {headings}"))
}

/// The first few names joined by commas, and a count of the rest. None if there are no names.
fn list_in_note<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
    const MOST_LISTED: usize = 20;
    let listed: Vec<String> = names.by_ref().take(MOST_LISTED).map(|name| shorten(&one_line(name), 40)).collect();
    let more = match names.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!listed.is_empty()).then(|| listed.join(", ") + &more)
}

impl ModelSection {
    fn new(about: About, section: Box<dyn Section>) -> Self {
        let mut model = Self { about, values: None, section, axes: Vec::new() };
        model.read_values();
        model
    }

    /// Brings `values` up to date with `section`.
    fn read_values(&mut self) {
        self.values = self.section.get(&[]).map(|values| self.about.shape.keep_of(&values));
    }
}

/// Prepares a model from the text of a scenario, to play its matches in a program of your own.
///
/// ```
/// use balance_sim::model::{Model, Nobody};
/// use balance_sim::models::economy::Economy;
///
/// let economy: Economy = balance_sim::prepare("[economy]\ncapacity = 400")?;
/// let outcome = economy.play(7, &mut Default::default(), &mut Nobody);
/// assert!(outcome.credits_per_minute > 0.0);
/// # Ok::<(), balance_sim::Error>(())
/// ```
pub fn prepare<M: Model>(scenario: &str) -> Result<M> {
    let scenario = Scenario::read(Source::new("scenario", scenario), &[], &[engine::engine::<M>()])?;
    let model = &scenario.sections[0];
    let mut values = Editor::new(model.values.clone().unwrap_or(Value::Table([].into())));
    let mut mistakes = Mistakes::default();
    for (address, value) in scenario.computed_in(0, 0, &[]) {
        let value = mistakes.take(value.map_err(|why| Mistake::new(path::spell(&address.path), why)));
        value.into_iter().for_each(|value| values.set(&address.path, &value));
    }
    let params = engine::params_of::<M>(&values.finish());
    let model = mistakes.into_result().and_then(|()| engine::prepare::<M>(&params, &mut M::Scratch::default()));
    model.and_then(|model| Mistakes(model.unmatched_names()).into_result().map(|()| model)).map_err(|mistakes| {
        let blame = |mistake| scenario.blame(0, 0, mistake, params.get(&mistake.address(0).path));
        Error::Input(mistakes.0.iter().map(blame).collect())
    })
}
