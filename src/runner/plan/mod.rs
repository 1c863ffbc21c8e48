//! A scenario with every point checked: which points to play, on which seeds, for which metrics.
//!
//! [`validation`] asks the models about every point, and [`columns`] then lays out a row. An outside program has to
//! play a match before its columns are known.

mod candidates;
mod columns;
mod validation;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use self::validation::{PointStatus, Validation};
use super::outside::OutsideGame;
use super::{Failure, Job, MatchStore};
use crate::context::{Context, Event};
use crate::error::{Diagnostic, Error, Result, suggest};
use crate::external::Program;
use crate::model::Metric;
use crate::model::engine::{ModelInstance, Prepared};
use crate::number::count;
use crate::params::Margin;
use crate::scenario::Scenario;
use crate::scenario::formula::Formula;
use crate::scenario::run::DEFAULT_SEEDS;
use crate::scenario::selector::Setting;

/// A game that fails on this many matches from all over the plan, and on no fewer, is not worth a night.
pub(super) const SAMPLES_BEFORE_GIVING_UP: usize = 12;

pub(crate) struct Plan {
    pub scenario: Scenario,
    /// The points to play, in order.
    pub points: Vec<u32>,
    pub left_out: LeftOut,
    pub seeds: Range<u64>,
    /// Whether any match draws a random number.
    pub random: bool,
    /// The sections' metrics, then the derived ones.
    pub metrics: Vec<Metric>,
    /// Each section's columns among the metrics.
    pub columns: Vec<Range<usize>>,
    /// The formulas of the last metrics.
    pub derived: Vec<Formula>,
    /// The column that `run.precision` watches, and how near it must be known.
    pub precision: Option<(usize, Margin)>,
    pub outside: Option<OutsideGame>,
    sections: Vec<validation::SectionFacts>,
    /// `run.only`, in a plan for candidates.
    only_candidates: Option<Formula>,
    store: OnceLock<Box<dyn MatchStore>>,
}

/// How many points are not played, and why.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct LeftOut {
    pub by_formula: u32,
    pub unplayable: u32,
    /// What is wrong with the first unplayable one.
    pub example: Option<String>,
}

impl Plan {
    /// A plan for every point of the scenario.
    pub fn whole(scenario: Scenario, context: &Context) -> Result<Self> {
        let points = 0..scenario.points();
        Self::validate(scenario, points, context)?.discover_columns(Vec::new(), context)
    }

    /// A plan for one match: `seed` at the first of `points` that can be played. An outside program plays it at once.
    pub fn for_trace(scenario: Scenario, points: Range<u32>, seed: u64, context: &Context) -> Result<Self> {
        let mut plan = Self::validate(scenario, points, context)?;
        if let Some((section, program)) = plan.program(context, true)? {
            plan.outside =
                Some(OutsideGame::trace(&plan, section, program, &Job::new(plan.points[0], seed..seed + 1), context)?);
        }
        plan.lay_out_columns()?;
        Ok(plan)
    }

    /// Checks `points` of the scenario. The plan has no columns yet.
    fn validate(scenario: Scenario, points: Range<u32>, context: &Context) -> Result<Self> {
        let validation = Validation::new(&scenario)?;
        let statuses = context.install(|| validation.check_all(points.clone()))?;
        let with = |wanted: fn(PointStatus) -> bool| points.clone().zip(&statuses).filter(move |(_, it)| wanted(**it));
        let unplayable = with(|status| status == PointStatus::Unplayable).next().map(|(point, _)| point);
        let left_out = LeftOut {
            by_formula: with(|status| status == PointStatus::Excluded).count() as u32,
            unplayable: with(|status| status == PointStatus::Unplayable).count() as u32,
            example: unplayable.and_then(|point| validation.why_unplayable(point)),
        };
        let points: Vec<u32> = with(|status| status <= PointStatus::Random).map(|(point, _)| point).collect();
        if points.is_empty() {
            let place = &scenario.root.nearest(&["run".into(), "only".into()]).place;
            let excluded = || Diagnostic::at(place, "`run.only` is false at every point asked for").into();
            return Err(unplayable.map_or_else(excluded, |point| validation.explain(point)));
        }
        if statuses.len() == scenario.points() as usize {
            validation.refuse_unmatched_names(points[0])?;
        }
        let (sections, warnings) = validation.finish();
        warnings.iter().for_each(|text| context.notify(Event::Warning { text }));

        let random = statuses.contains(&PointStatus::Random);
        let seeds_a_point = scenario.run.seeds.unwrap_or(if random { DEFAULT_SEEDS } else { 1 });
        let seeds = scenario.run.first_seed as u64..scenario.run.first_seed as u64 + u64::from(seeds_a_point);
        let (metrics, columns, derived, precision, outside, only_candidates, store) = Default::default();
        Ok(Self {
            scenario,
            points,
            left_out,
            seeds,
            random,
            metrics,
            columns,
            derived,
            precision,
            outside,
            sections,
            only_candidates,
            store,
        })
    }

    /// Lays out the columns. An outside program is tried on the first match, then on `candidates` and matches from all
    /// over the plan in turn.
    fn discover_columns(mut self, candidates: Vec<Job>, context: &Context) -> Result<Self> {
        if let Some((section, program)) = self.program(context, false)? {
            let (mut candidates, mut samples) = (candidates.into_iter(), Vec::new());
            self.scattered_matches().for_each(|job| samples.extend([job].into_iter().chain(candidates.next())));
            samples.extend(candidates);
            self.outside = Some(OutsideGame::discover(&self, section, program, &samples, context)?);
        }
        self.lay_out_columns()?;
        Ok(self)
    }

    /// The scenario's outside program, and its section.
    fn program(&self, context: &Context, is_trace: bool) -> Result<Option<(usize, Program)>> {
        let mut sections = self.scenario.sections.iter().zip(0..);
        let found = sections.find_map(|(part, section)| {
            let program = Program::of(&*part.section, &self.scenario.metrics, context, is_trace)?;
            Some(program.map(|program| (section, program)))
        });
        found.transpose()
    }

    pub fn seeds_a_point(&self) -> u32 {
        (self.seeds.end - self.seeds.start) as u32
    }

    /// The column of the metric called `name`.
    pub fn metric(&self, name: &str) -> Result<usize> {
        let names = || self.metrics.iter().map(|metric| &metric.name);
        let unknown = || {
            if self.categories().iter().any(|category| category.name == name) {
                let help =
                    format!("make a yes/no metric of it under [derived], as in `timed_out = '{name} == \"timeout\"'`");
                return Diagnostic::new(format!("`{name}` is text, which has no mean")).help(help).into();
            }
            let rare = self
                .outside
                .as_ref()
                .map(|_| format!("if only a few replies have it, declare it with [metrics.\"{name}\"]"));
            Diagnostic::new(format!("unknown metric `{name}`")).help(suggest(name, names())).help(rare).into()
        };
        names().position(|known| known == name).ok_or_else(unknown)
    }

    /// An outside program's metrics that are text.
    pub fn categories(&self) -> &[Metric] {
        self.outside.as_ref().map_or(&[], |game| &game.columns.categories)
    }

    /// The text that the code of a category stands for.
    pub fn text_of(&self, code: f64) -> Arc<str> {
        self.outside.as_ref().map(|game| game.program.text_of(code)).unwrap_or_default()
    }

    /// The quantities of Rust models that `timeline.csv` follows, with their sections; none unless it is asked for.
    pub fn timelines(&self) -> impl Iterator<Item = (usize, &Metric)> {
        let sections = self.scenario.sections.iter().enumerate().filter(|_| self.scenario.run.timeline_s.is_some());
        sections.filter_map(|(section, part)| Some((section, part.about.timeline.as_ref()?)))
    }

    /// Whether playing a match again gives the same result. For an outside program it is known once the command has
    /// claimed its folder.
    pub fn repeats(&self) -> bool {
        self.outside.as_ref().is_none_or(OutsideGame::repeats)
    }

    /// Whether the matches so far show that the seed changes nothing, although an outside program was given it.
    pub fn ignores_seed(&self) -> bool {
        let random_sections = self.sections.iter().filter(|section| section.is_ever_random()).count();
        self.outside.as_ref().is_some_and(|game| game.ignores_seed() && random_sections == 1)
    }

    /// For each metric, whether it draws no random number at `point`, so that its mean there is exact.
    pub fn exact_metrics(&self, point: u32) -> impl Iterator<Item = bool> {
        let is_exact = move |section: usize| !self.sections[section].is_random(self.scenario.variant(section, point));
        let own = self
            .columns
            .iter()
            .enumerate()
            .flat_map(move |(section, columns)| std::iter::repeat_n(is_exact(section), columns.len()));
        own.chain(std::iter::repeat_n((0..self.columns.len()).all(is_exact), self.derived.len()))
    }

    /// Where matches are kept, once the command has claimed its folder.
    pub fn store(&self) -> Option<&dyn MatchStore> {
        self.store.get().map(|store| &**store)
    }

    /// Has every runner of this plan look for its matches in `store`, and put new ones there.
    pub fn use_store(&self, store: Box<dyn MatchStore>) {
        assert!(self.store.set(store).is_ok(), "a plan is played into one folder");
    }

    /// How many matches were taken from those that an earlier command stored.
    pub fn reused_matches(&self) -> u64 {
        self.store().map_or(0, MatchStore::reused)
    }

    /// How many matches to ask of an outside program at once, if it plays batches.
    pub fn batch_size(&self) -> Option<u64> {
        self.outside.as_ref()?.program.batch_size()
    }

    pub(super) fn outside_section(&self) -> Option<usize> {
        self.outside.as_ref().map(|game| game.section)
    }

    /// A section's instance, prepared for a point with `overrides` on it.
    pub fn instance(&self, section: usize, point: u32, overrides: &[Setting]) -> Result<Box<dyn ModelInstance>> {
        let mut instance = self.scenario.sections[section].section.instance();
        self.prepare(&mut *instance, section, point, overrides)?;
        Ok(instance)
    }

    /// Gives a section's instance the values of a point, with `overrides` on it, and prepares it.
    pub(super) fn prepare(
        &self,
        instance: &mut dyn ModelInstance,
        section: usize,
        point: u32,
        overrides: &[Setting],
    ) -> Result<Prepared> {
        let configured = self.scenario.configure(instance, section, point, overrides).into_result();
        configured
            .and_then(|()| instance.prepare())
            .map_err(|mistakes| self.scenario.refuse(point, section, &mistakes.0, instance))
    }

    /// A few dozen different matches, the plan's first one first. However few are taken, they are spread over its points
    /// and seeds: each steps on by an irrational share of the range.
    pub fn scattered_matches(&self) -> impl Iterator<Item = Job> {
        const COUNT: usize = 40;
        const STEPS: [f64; 2] = [0.618_033_988_749_895, std::f64::consts::SQRT_2];
        let (points, seeds) = (self.points.len(), self.seeds_a_point() as usize);
        let pick = |nth: usize, among: usize, step: f64| ((nth as f64 * step).fract() * among as f64) as usize;
        let mut seen = std::collections::HashSet::new();
        let matches = (0..10 * COUNT).map(move |nth| {
            let point = if points <= SAMPLES_BEFORE_GIVING_UP { nth % points } else { pick(nth, points, STEPS[0]) };
            (self.points[point], self.seeds.start + pick(nth, seeds, STEPS[1]) as u64)
        });
        matches.filter(move |game| seen.insert(*game)).take(COUNT).map(|(point, seed)| Job::new(point, seed..seed + 1))
    }

    /// The error for a game that has failed on every match `tried`, the first of them in this way.
    pub(super) fn nothing_plays(&self, tried: usize, first: &Job, failure: &Failure) -> Error {
        let (tried, point, seed) =
            (count(tried as u64, "match"), self.scenario.describe_point(first.point), first.seeds.start);
        let lead = format!("the game failed on every match that was tried ({tried}), so the rest were not played");
        Error::Failed(format!("{lead}.\nAt {point}, seed {seed}: {failure}"))
    }
}
