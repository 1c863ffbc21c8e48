//! Lays out a plan's row: each section's metrics, and then the derived ones.

use std::collections::HashSet;

use super::Plan;
use crate::error::{Diagnostic, Error, Result, suggest};
use crate::external::Columns;
use crate::model::{Declaration, MOST_METRICS, Metric};
use crate::scenario::formula::Formula;
use crate::scenario::node::join;
use crate::stats::{Curve, Stats};

/// The columns that stand beside the axes' in `stats.csv` and `timeline.csv`.
const RESERVED_FOR_AXES: [&[&str]; 3] = [&["metric"], &Stats::COLUMNS, &Curve::COLUMNS];

impl Plan {
    /// Takes in any metrics that an outside program's replies have had since the columns were laid out. The matches that
    /// had them lack them in their rows, and have to be read from the store again.
    pub fn adopt_late_columns(&mut self) -> Result<()> {
        let Some(game) = &mut self.outside else { return Ok(()) };
        game.columns = game.latest_columns();
        self.lay_out_columns()
    }

    /// Whether a Rust model of the scenario has a metric of this name.
    pub(in crate::runner) fn is_rust_metric(&self, name: &str) -> bool {
        (0..self.sections.len()).flat_map(|section| self.rust_metrics(section)).any(|metric| metric.name == name)
    }

    fn rust_metrics(&self, section: usize) -> impl Iterator<Item = &Metric> {
        self.scenario.sections[section].about.metrics.iter().chain(&self.sections[section].extra_metrics)
    }

    pub(super) fn lay_out_columns(&mut self) -> Result<()> {
        let (mut metrics, mut columns) = (Vec::new(), Vec::new());
        for section in 0..self.sections.len() {
            let outside =
                self.outside.iter().filter(|game| game.section == section).flat_map(|game| &game.columns.metrics);
            let start = metrics.len();
            metrics.extend(self.rust_metrics(section).chain(outside).cloned());
            columns.push(start..metrics.len());
        }
        (self.metrics, self.columns) = (metrics, columns);
        self.read_derived()?;
        self.metrics.iter_mut().for_each(|metric| Declaration::apply(&self.scenario.metrics, metric));
        self.refuse_repeated_columns()?;
        self.refuse_idle_declarations()?;
        self.find_named_columns()
    }

    fn read_derived(&mut self) -> Result<()> {
        let mut known = [self.categories(), &self.metrics].concat();
        self.derived.clear();
        for entry in self.scenario.table("derived")? {
            let (path, name) = (join("derived", &entry.key), entry.key.to_string());
            let is_word =
                name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            if !is_word || self.metrics.len() >= MOST_METRICS {
                let rule =
                    format!("a name is a letter, then letters, digits or `_`; the limit is {MOST_METRICS} metrics");
                return Err(Diagnostic::at(&entry.place, format!("`{path}`: {rule}")).into());
            }
            let formula = Formula::read(&self.scenario, &path, &entry.node, &known)?;
            let (meaning, yes_no) = (entry.node.text(&path)?.to_owned().into(), formula.is_yes_no());
            // Any formula can divide by zero.
            let metric = Metric { name: name.into(), meaning, yes_no, optional: true, ..Metric::new("", "", "") };
            known.push(metric.clone());
            self.metrics.push(metric);
            self.derived.push(formula);
        }
        Ok(())
    }

    /// Checks the keys that name a column or need a kind of column.
    fn find_named_columns(&mut self) -> Result<()> {
        let scenario = &self.scenario;
        let place =
            |path: &[&str]| &scenario.root.nearest(&path.iter().map(|&key| key.into()).collect::<Vec<_>>()).place;
        if scenario.run.timeline_s.is_some() && self.timelines().next().is_none() {
            let help = self
                .outside
                .as_ref()
                .map(|_| "give an outside program's curve `every_s` under [metrics.NAME]".to_owned());
            let message = "`run.timeline_s`: no model in this scenario has a timeline";
            return Err(Diagnostic::at(place(&["run", "timeline_s"]), message).help(help).into());
        } else if self.outside.as_ref().is_some_and(|game| game.columns == Columns::default())
            && self.metrics.is_empty()
        {
            return Err(Error::Failed("the program's replies have no metric in them".into()));
        }
        if let Some(matchups) = &scenario.matchups {
            self.metric(&matchups.score).map_err(|error| error.located(&matchups.score_place, "matchups.score"))?;
        }
        if let Some(precision) = &scenario.run.precision {
            let located = |error: Error| error.located(place(&["run", "precision", "metric"]), "run.precision.metric");
            self.precision = Some((self.metric(&precision.metric).map_err(located)?, *precision.within));
        }
        Ok(())
    }

    /// A table of `[metrics]` that could do nothing is a mistake, most likely a misspelt name.
    fn refuse_idle_declarations(&self) -> Result<()> {
        for declaration in &self.scenario.metrics {
            let refuse = |why: &str| {
                Diagnostic::at(&declaration.place, format!("`{}`: {why}", join("metrics", &declaration.name)))
            };
            let reads_replies =
                declaration.pattern.is_some() || declaration.default.is_some() || declaration.every_s.is_some();
            let names = || self.metrics.iter().map(|metric| &*metric.name);
            if reads_replies && (self.outside.is_none() || self.is_rust_metric(&declaration.name)) {
                return Err(refuse("`pattern`, `default` and `every_s` are for an outside program's metrics").into());
            } else if self.outside.is_none() && !names().any(|name| declaration.covers(name)) {
                return Err(refuse("there is no such metric").help(suggest(&declaration.name, names())).into());
            }
        }
        Ok(())
    }

    /// Two columns of one name would make a table mean two things.
    fn refuse_repeated_columns(&self) -> Result<()> {
        let fixed = ["point", "seed", "matches"].into_iter().chain(self.outside.as_ref().map(|_| "failed_matches"));
        let mut names: HashSet<String> = fixed.map(Into::into).collect();
        let metrics = self.metrics.iter().chain(self.categories()).flat_map(|metric| {
            let place = &self.scenario.root.nearest(&["derived".into(), (&*metric.name).into()]).place;
            [metric.name.to_string()]
                .into_iter()
                .chain(metric.missing_share_column())
                .map(move |name| (name, place, false))
        });
        let axes = self.scenario.columns().map(|column| (column.name.clone(), &column.place, true));
        let in_shares = |name: &str| !self.categories().is_empty() && ["value", "share"].contains(&name);
        let is_reserved =
            |name: &str| in_shares(name) || RESERVED_FOR_AXES.iter().any(|columns| columns.contains(&name));
        for (name, place, is_axis) in metrics.chain(axes) {
            if is_axis && is_reserved(&name) || !names.insert(name.clone()) {
                return Err(Diagnostic::at(place, format!("the results would have two columns called `{name}`")).into());
            }
        }
        Ok(())
    }
}
