//! The edits that `apply` makes: where each tuned value came from, and the new bytes of the file that holds it.
//!
//! The record of a tuning says only which parameter went from what to what. Every place is found again from the scenario,
//! and every value is checked against it, so a forged record can do nothing that tuning that scenario could not.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::address::Address;
use super::data::{Contents, DocumentFormat, respell};
use super::insertion::insertion;
use super::node::Node;
use super::project::Project;
use super::selector::Setting;
use super::splice::{Edit, splice};
use super::table::Spelling;
use super::target::Target;
use super::tuned::relative_path;
use super::{Scenario, path};
use crate::error::{Diagnostic, Error, Result, gather};
use crate::params::{Name, Shape, Value};
use crate::source::{Place, Source};

/// What a tuning did to one parameter or cell.
#[derive(Serialize, Deserialize)]
pub(crate) struct TunedValue {
    parameter: String,
    /// Null if it had no value.
    was: Json,
    tuned: Json,
}

/// One tuned value, and the place that it belongs in.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The path of a parameter, or of a cell of a data file.
    pub parameter: String,
    /// The value that it was tuned from, or nothing if it had none.
    pub was: String,
    /// The value that it was tuned to.
    pub tuned: String,
    /// The file, as seen from the current folder.
    pub file: PathBuf,
    /// Where in the file: `row 4, column 2`, `sheet Units, cell B4`, `line 12` or `a new line`.
    pub place: String,
}

/// What applying a tuning would change. Making one writes no file.
#[derive(Default)]
pub(crate) struct Patch {
    pub files: Vec<PatchedFile>,
    /// The values that `files` put in.
    pub changes: Vec<Change>,
    /// The values that their files already have.
    pub done: Vec<Change>,
    /// The values that cannot be written, each with the reason.
    pub left: Vec<(Change, &'static str)>,
}

pub(crate) struct PatchedFile {
    /// With all links resolved.
    pub path: PathBuf,
    pub old: Arc<Source>,
    pub new: Arc<Source>,
}

/// Where a parameter's own value comes from.
enum Provenance<'a> {
    /// A cell of a data file, by its keys there.
    Cell(&'a Contents, Vec<Name>),
    /// A formula of cells, of which this is the first.
    Formula(&'a Contents, Vec<Name>),
    /// A value in a scenario file.
    Written(&'a Place),
    /// A default, or something that gives other parameters their values too.
    Elsewhere,
}

/// The edits planned for one file.
struct FileEdits<'a> {
    source: Arc<Source>,
    /// New values for cells of a data file, each with its table and its keys there.
    cells: Vec<(&'a Contents, Vec<Name>, Value)>,
    /// New text for values that a scenario file already has.
    edits: Vec<Edit>,
    /// Keys that a scenario file does not have yet.
    additions: Vec<(Vec<Name>, Value)>,
}

impl Scenario {
    /// The record of what a tuning's `settings` change, and each change with its place.
    pub(crate) fn record_changes(&self, settings: &[Setting]) -> (Vec<TunedValue>, Vec<Change>) {
        let changes = settings.iter().filter_map(|Setting { address, value, .. }| {
            let was = self.own_value(address).map_or(Json::Null, Value::to_json);
            let record = TunedValue { parameter: self.name_of(address), was, tuned: value.to_json() };
            let change = self.describe_change(&record, address);
            (!is_same(&record.was, &record.tuned)).then_some((record, change))
        });
        changes.unzip()
    }

    fn describe_change(&self, record: &TunedValue, address: &Address) -> Change {
        let (file, place) = match self.provenance_of(address) {
            Provenance::Cell(contents, keys) | Provenance::Formula(contents, keys) => {
                (&contents.file, contents.locate(&keys).position)
            }
            Provenance::Written(place) => (&place.source, format!("line {}", place.line())),
            Provenance::Elsewhere => (&self.source, "a new line".into()),
        };
        Change {
            parameter: record.parameter.clone(),
            was: show(&record.was),
            tuned: show(&record.tuned),
            file: relative_path(Path::new("."), &file.path).into(),
            place,
        }
    }

    fn provenance_of(&self, address: &Address) -> Provenance<'_> {
        let keys = path::split(&self.name_of(address));
        if let Some(setting) = self.assigned.iter().rfind(|setting| setting.address.overlaps(address)) {
            let entries = self.table("set").unwrap_or_default().iter().rev();
            let mut written =
                entries.filter_map(|entry| entry.node.at(keys.strip_prefix(&path::split(&entry.key)[..])?));
            let is_the_setting = |node: &&Node| {
                Arc::ptr_eq(&node.place.source, &setting.place.source)
                    && setting.place.span.contains(&node.place.span.start)
            };
            let node = written.find(is_the_setting).filter(|node| node.is_single());
            return node.map_or(Provenance::Elsewhere, |node| Provenance::Written(&node.place));
        }
        let cell = if address.is_data() { Some((address.clone(), true)) } else { self.cell_feeding(address) };
        if let Some((cell, is_copy)) = cell
            && let Some((table, keys)) = self.data.table_of(&cell)
        {
            let (contents, keys) = (&table.contents, keys.to_vec());
            return if is_copy { Provenance::Cell(contents, keys) } else { Provenance::Formula(contents, keys) };
        }
        self.root
            .at(&keys)
            .filter(|node| node.is_single())
            .map_or(Provenance::Elsewhere, |node| Provenance::Written(&node.place))
    }

    /// Works out the files that would hold the tuned values, or refuses if any value is no longer what was tuned from.
    pub(crate) fn patch(&self, records: &[TunedValue], project: &Project) -> Result<Patch> {
        let tuned = self.tune_vary_entries().flat_map(|(_, targets)| targets);
        let targets: HashMap<String, Target> = tuned.map(|target| (target.name.clone(), target)).collect();
        let mut patch = Patch::default();
        let mut work: IndexMap<PathBuf, FileEdits> = IndexMap::new();
        gather(records.iter().map(|record| {
            let not_varied =
                || Error::input(format!("`{}` is no longer in the scenario's `tune.vary`", record.parameter));
            let target = targets.get(&record.parameter).ok_or_else(not_varied)?;
            let change = self.describe_change(record, &target.address);
            let now = target.own.as_ref().map_or(Json::Null, Value::to_json);
            if is_same(&now, &record.tuned) {
                patch.done.push(change);
            } else if !is_same(&now, &record.was) {
                return Err(self.refuse_stale(&change, &now, &target.address));
            } else if let Some(why) = self.plan_write(target, &record.tuned, project, &mut work)? {
                patch.left.push((change, why));
            } else {
                patch.changes.push(change);
            }
            Ok(())
        }))?;
        patch.files = gather(
            work.into_iter().map(|(path, work)| Ok(PatchedFile { path, new: work.finish()?, old: work.source })),
        )?;
        Ok(patch)
    }

    fn refuse_stale(&self, change: &Change, now: &Json, address: &Address) -> Error {
        let [now, was] =
            [show(now), change.was.clone()].map(|value| if value.is_empty() { "no value".into() } else { value });
        let message = format!("`{}` was tuned from {was}, but is now {now}", change.parameter);
        let diagnostic = match self.provenance_of(address) {
            Provenance::Cell(contents, keys) | Provenance::Formula(contents, keys) => contents.refuse(&keys, &message),
            Provenance::Written(place) => Diagnostic::at(place, message),
            Provenance::Elsewhere => Diagnostic::new(message),
        };
        diagnostic.help("nothing was changed; tune again, from the values as they are now".to_owned()).into()
    }

    /// Adds the writing of one value to the `work`, or returns why that is left to the user.
    fn plan_write<'a>(
        &'a self,
        target: &Target,
        tuned: &Json,
        project: &Project,
        work: &mut IndexMap<PathBuf, FileEdits<'a>>,
    ) -> Result<Option<&'static str>> {
        let value = match from_json(tuned) {
            value @ (Value::Flag(_) | Value::Whole(_) | Value::Real(_)) => value,
            word @ Value::Text(_) if self.takes_a_choice(target) => word,
            _ => return Ok(Some("only numbers, booleans and the words of a built-in choice are written")),
        };
        let value = self.check_tuned(target, &value)?;
        match self.provenance_of(&target.address) {
            Provenance::Formula(..) => return Ok(Some("a formula of `columns` gives it; tune the cell instead")),
            Provenance::Cell(contents, keys) => match contents.edit(&keys, &value, Spelling::AsBefore) {
                Ok(_) => FileEdits::on(&contents.file, project, work)?.cells.push((contents, keys, value)),
                Err(why) => return Ok(Some(why)),
            },
            Provenance::Written(place) => {
                let edit = Edit { span: place.span.clone(), text: respell(place.text(), &value, DocumentFormat::Toml) };
                FileEdits::on(&place.source, project, work)?.edits.push(edit);
            }
            Provenance::Elsewhere => {
                let file = FileEdits::on(&self.source, project, work)?;
                let setting = Setting { address: target.address.clone(), value, place: self.root.place.clone() };
                return Ok(self.plan_addition(setting, file));
            }
        }
        Ok(None)
    }

    /// Whether a parameter takes the words of a built-in choice, or a cell feeds only parameters that do.
    fn takes_a_choice(&self, target: &Target) -> bool {
        let fed = self.fed_targets(target);
        let is_choice = |target: &Target| matches!(target.shape.plain(), Shape::Choice(_));
        is_choice(target) || !fed.is_empty() && fed.iter().all(is_choice)
    }

    /// The parameters that a cell feeds.
    fn fed_targets(&self, cell: &Target) -> Vec<Target> {
        let names = self.fed_by(&cell.address).into_iter().map(|fed| self.name_of(&fed));
        names.flat_map(|name| self.targets(&name, &self.root.place).unwrap_or_default()).collect()
    }

    /// A recorded value, if its parameter can take it.
    fn check_tuned(&self, target: &Target, value: &Value) -> Result<Value> {
        let place = &self.root.nearest(&["tune".into(), "vary".into()]).place;
        let node = Node::of(value, place);
        if matches!(value, Value::Text(_)) {
            gather(self.fed_targets(target).iter().map(|fed| fed.check(&node)))?;
        } else if matches!(target.own, Some(Value::Text(_))) {
            return Err(node.expected(&target.name, "text"));
        }
        target.check(&node)
    }

    /// Adds a value to the scenario's own file. A table that is one value, such as a mix, is added whole unless the file
    /// already has it. Returns the reason if the value cannot be added.
    fn plan_addition(&self, setting: Setting, file: &mut FileEdits) -> Option<&'static str> {
        let (keys, value) = self.where_to_write(&setting, &[&setting]);
        let is_here = self.root.at(&keys).is_some_and(|node| Arc::ptr_eq(&node.place.source, &self.source));
        let inside = path::split(&self.name_of(&setting.address)).strip_prefix(&keys[..]).map(<[Name]>::to_vec);
        match (file.additions.iter_mut().find(|(added, _)| *added == keys), inside) {
            (Some((_, whole)), Some(inside)) => *whole = whole.with(&inside, &setting.value),
            (None, Some(inside)) if is_here && !inside.is_empty() => {
                file.additions.push(([keys, inside].concat(), setting.value))
            }
            _ if is_here => return Some("the file gives it in another form"),
            _ if value != setting.value && has_text(&value) => {
                return Some("it is a part of a larger value, which has text in it");
            }
            _ => file.additions.push((keys, value)),
        }
        None
    }
}

impl<'a> FileEdits<'a> {
    /// The entry of `all` for a file, which is made if need be. It is an error if the file is outside the project.
    fn on<'w>(source: &Arc<Source>, project: &Project, all: &'w mut IndexMap<PathBuf, Self>) -> Result<&'w mut Self> {
        let none_yet = || Self { source: source.clone(), cells: Vec::new(), edits: Vec::new(), additions: Vec::new() };
        Ok(all.entry(project.admit(&source.path)?).or_insert_with(none_yet))
    }

    /// The file with its new values, once it is known to read back as them.
    fn finish(&self) -> Result<Arc<Source>> {
        let refuse = || {
            let message = format!("{} would not read back as the tuned values alone", self.source.name());
            let help = "nothing was changed; other values may share a place with one of these, as through a YAML anchor, so \
                        copy them from changes.csv by hand";
            Error::from(Diagnostic::new(message).help(help.to_owned()))
        };
        // A number in its cell's old style, such as `1,125`, may be ambiguous in the new table.
        let bytes =
            [Spelling::AsBefore, Spelling::Unambiguous].into_iter().find_map(|spelling| self.with_edits(spelling));
        let mut file = Source::new(&self.source.path, bytes.ok_or_else(refuse)?);
        for (keys, value) in &self.additions {
            let edit = insertion(file.text(), keys, &value.to_toml(&mut |_| "".into())).ok_or_else(refuse)?;
            file = Source::new(&file.path, splice(&file, vec![edit]));
            Node::parse(&file).ok().filter(|document| document.at(keys).is_some()).ok_or_else(refuse)?;
        }
        Ok(file)
    }

    /// The file's bytes with its values replaced, if each table that it holds then reads as it should.
    fn with_edits(&self, spelling: Spelling) -> Option<Vec<u8>> {
        let cells = self.cells.iter().map(|(contents, keys, value)| contents.edit(keys, value, spelling).ok());
        let edits = [self.edits.clone(), cells.collect::<Option<_>>()?].concat();
        let count = edits.len();
        let bytes = splice(&self.source, edits);
        let mut by_table: IndexMap<*const Contents, (&Contents, Vec<_>)> = IndexMap::new();
        for (contents, keys, value) in &self.cells {
            by_table.entry(*contents).or_insert((contents, Vec::new())).1.push((&keys[..], value));
        }
        let reads_back = by_table.values().all(|(contents, changes)| {
            contents.read_again(bytes.clone()).is_ok_and(|edited| contents.is_changed_to(&edited, changes, count))
        });
        reads_back.then_some(bytes)
    }
}

fn has_text(value: &Value) -> bool {
    let mut inside = value.items().iter().chain(value.entries().iter().map(|(_, value)| value));
    matches!(value, Value::Text(_) | Value::File(_)) || inside.any(has_text)
}

/// Whether two recorded values are equal, taking 2 and 2.0 as one number.
fn is_same(first: &Json, second: &Json) -> bool {
    first == second || first.is_number() && first.as_f64() == second.as_f64()
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Text("".into()),
        Json::Bool(flag) => Value::Flag(*flag),
        Json::Number(number) => number.as_i64().map_or(Value::Real(number.as_f64().unwrap_or_default()), Value::Whole),
        Json::String(text) => Value::Text(text.as_str().into()),
        Json::Array(items) => Value::List(items.iter().map(from_json).collect()),
        Json::Object(entries) => {
            Value::Table(entries.iter().map(|(key, value)| (key.as_str().into(), from_json(value))).collect())
        }
    }
}

/// As it reads in a cell of the results.
fn show(json: &Json) -> String {
    from_json(json).to_string()
}
