//! A scenario with every point checked: which points to play, on which seeds, for which metrics.

mod candidates;
mod inspection;

use std::ops::Range;

use self::inspection::{Inspection, Verdict};
use crate::context::Context;
use crate::error::{Diagnostic, Result, suggest};
use crate::model::engine::ModelInstance;
use crate::model::{Declaration, MOST_METRICS, Metric};
use crate::params::Margin;
use crate::scenario::Scenario;
use crate::scenario::formula::Formula;
use crate::scenario::node::join;
use crate::scenario::run::DEFAULT_SEEDS;
use crate::scenario::selector::Setting;
use crate::stats::{Curve, Stats};

/// The columns that stand beside the axes' in tables other than `matches.csv` and `summary.csv`.
const RESERVED_COLUMNS: [&[&str]; 3] = [&["metric"], &Stats::COLUMNS, &Curve::COLUMNS];

pub(crate) struct Plan {
    pub scenario: Scenario,
    /// The points to play, in order.
    pub points: Vec<u32>,
    pub left_out: LeftOut,
    pub seeds: Range<u64>,
    /// Whether any match draws a random number.
    pub random: bool,
    /// Whether playing a match again gives the same result. An outside program may not.
    pub repeats: bool,
    /// The sections' metrics, then the derived ones.
    pub metrics: Vec<Metric>,
    /// Each section's columns among the metrics.
    pub columns: Vec<Range<usize>>,
    /// The formulas of the last metrics.
    pub derived: Vec<Formula>,
    /// The column that `run.precision` watches, and how near it must be known.
    pub precision: Option<(usize, Margin)>,
    /// `run.only`, in a plan for candidates.
    only_candidates: Option<Formula>,
}

/// How many points are not played, and why.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct LeftOut {
    pub by_formula: u32,
    pub unplayable: u32,
    /// What is wrong with the first unplayable one.
    pub example: Option<String>,
}

impl Plan {
    /// Checks every point of the scenario.
    pub fn whole(scenario: Scenario, context: &Context) -> Result<Self> {
        let points = 0..scenario.points();
        context.install(|| Self::new(scenario, points))
    }

    /// Checks `points` of the scenario, in parallel on the current thread pool.
    pub fn new(scenario: Scenario, points: Range<u32>) -> Result<Self> {
        let inspection = Inspection::new(&scenario)?;
        let verdicts = inspection.judge_all(points.clone())?;
        let with = |wanted: fn(Verdict) -> bool| points.clone().zip(&verdicts).filter(move |(_, v)| wanted(**v));
        let unplayable = with(|verdict| verdict == Verdict::Unplayable).next().map(|(point, _)| point);
        let left_out = LeftOut {
            by_formula: with(|verdict| verdict == Verdict::Excluded).count() as u32,
            unplayable: with(|verdict| verdict == Verdict::Unplayable).count() as u32,
            example: unplayable.and_then(|point| inspection.why_unplayable(point)),
        };
        let points: Vec<u32> = with(|verdict| verdict <= Verdict::Random).map(|(point, _)| point).collect();
        let Some(&first) = points.first() else {
            let place = &scenario.root.nearest(&["run".into(), "only".into()]).place;
            let excluded = || Diagnostic::at(place, "`run.only` is false at every point asked for").into();
            return Err(unplayable.map_or_else(excluded, |point| inspection.explain(point)));
        };

        let (random, first_seed) = (verdicts.contains(&Verdict::Random), scenario.run.first_seed as u64);
        let seeds =
            first_seed..first_seed + u64::from(scenario.run.seeds.unwrap_or(if random { DEFAULT_SEEDS } else { 1 }));
        let (metrics, columns, derived, precision, only_candidates) = Default::default();
        let mut plan = Self {
            scenario,
            points,
            left_out,
            seeds,
            random,
            repeats: true,
            metrics,
            columns,
            derived,
            precision,
            only_candidates,
        };
        plan.list_metrics(first)?;
        plan.read_derived()?;
        plan.metrics.iter_mut().for_each(|metric| Declaration::apply(&plan.scenario.metrics, metric));
        plan.refuse_repeated_columns()?;
        if let Some(precision) = &plan.scenario.run.precision {
            let place = &plan.scenario.root.nearest(&["run", "precision", "metric"].map(Into::into)).place;
            let column =
                plan.metric(&precision.metric).map_err(|error| error.located(place, "run.precision.metric"))?;
            plan.precision = Some((column, *precision.within));
        }
        Ok(plan)
    }

    pub fn seeds_a_point(&self) -> u32 {
        (self.seeds.end - self.seeds.start) as u32
    }

    /// The column of the metric called `name`.
    pub fn metric(&self, name: &str) -> Result<usize> {
        let names = || self.metrics.iter().map(|metric| &metric.name);
        let unknown = || Diagnostic::new(format!("unknown metric `{name}`")).help(suggest(name, names())).into();
        names().position(|known| known == name).ok_or_else(unknown)
    }

    /// The quantities that `timeline.csv` follows, with their sections; none unless it is asked for.
    pub fn timelines(&self) -> impl Iterator<Item = (usize, &Metric)> {
        let sections = self.scenario.sections.iter().enumerate().filter(|_| self.scenario.run.timeline_s.is_some());
        sections.filter_map(|(section, part)| Some((section, part.about.timeline.as_ref()?)))
    }

    /// A section's instance, prepared for a point with `overrides` on it.
    pub fn instance(&self, section: usize, point: u32, overrides: &[Setting]) -> Result<Box<dyn ModelInstance>> {
        let mut instance = self.scenario.sections[section].section.instance();
        self.scenario.configure(&mut *instance, section, point, overrides);
        instance.prepare().map_err(|mistakes| self.scenario.refuse(point, section, &mistakes.0, &*instance))?;
        Ok(instance)
    }

    fn list_metrics(&mut self, point: u32) -> Result<()> {
        for section in 0..self.scenario.sections.len() {
            let (mut instance, seed, start) =
                (self.instance(section, point, &[])?, self.seeds.start, self.metrics.len());
            self.metrics
                .extend(instance.metrics(seed).map_err(|why| self.scenario.failure(point, section, seed, &why))?);
            self.columns.push(start..self.metrics.len());
        }
        if self.scenario.run.timeline_s.is_some() && self.timelines().next().is_none() {
            let place = &self.scenario.root.nearest(&["run".into(), "timeline_s".into()]).place;
            return Err(Diagnostic::at(place, "`run.timeline_s`: no model in this scenario has a timeline").into());
        }
        Ok(())
    }

    fn read_derived(&mut self) -> Result<()> {
        for entry in self.scenario.table("derived")? {
            let (path, name) = (join("derived", &entry.key), entry.key.to_string());
            let is_word =
                name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            if !is_word || self.metrics.len() == MOST_METRICS {
                let rule =
                    format!("a name is a letter, then letters, digits or `_`; the limit is {MOST_METRICS} metrics");
                return Err(Diagnostic::at(&entry.place, format!("`{path}`: {rule}")).into());
            }
            let formula = Formula::read(&self.scenario, &path, &entry.node, &self.metrics)?;
            let yes_no = formula.is_yes_no();
            self.derived.push(formula);
            let meaning = entry.node.text(&path)?.to_owned().into();
            // Any formula can divide by zero.
            self.metrics.push(Metric { name: name.into(), meaning, yes_no, optional: true, ..Metric::new("", "", "") });
        }
        Ok(())
    }

    /// Two columns of one name would make a table mean two things.
    fn refuse_repeated_columns(&self) -> Result<()> {
        let mut names: Vec<String> = ["point", "seed", "matches"].map(Into::into).into();
        let metrics = self.metrics.iter().flat_map(|metric| {
            let place = &self.scenario.root.nearest(&["derived".into(), (&*metric.name).into()]).place;
            [metric.name.to_string()].into_iter().chain(metric.missing_share_column()).map(move |name| (name, place))
        });
        for (name, place) in metrics.chain(self.scenario.columns().map(|column| (column.name.clone(), &column.place))) {
            let is_axis = self.scenario.columns().any(|column| column.name == name);
            if names.contains(&name) || is_axis && RESERVED_COLUMNS.iter().any(|columns| columns.contains(&&*name)) {
                return Err(Diagnostic::at(place, format!("the results would have two columns called `{name}`")).into());
            }
            names.push(name);
        }
        Ok(())
    }
}
