//! Asks the models about every point before any match is played.
//!
//! A *variant* is one set of values that the axes give to a section. Each is asked about once, however many points have it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::model::Metric;
use crate::model::engine::ModelInstance;
use crate::params::Mistake;
use crate::scenario::Scenario;
use crate::scenario::formula::Formula;
use crate::stats::Sampling;
use crate::{lock, number};

const MOST_TIMELINE_ROWS: usize = 100_000;
const MOST_WARNINGS: usize = 3;

/// A point's status is the last, in this order, of its sections'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PointStatus {
    /// It can be played, and draws no random number.
    Fixed = 1,
    Random,
    /// A value that an axis gave cannot be played, as with a position in the water. The point is left out.
    Unplayable,
    /// `run.only` leaves it out.
    Excluded,
    /// It is a contestant against itself, and `matchups.mirrors` is false.
    UnwantedMirror,
    /// The scenario is refused.
    Mistaken,
}

pub(super) struct Validation<'a> {
    scenario: &'a Scenario,
    only: Option<Formula>,
    sections: Vec<SectionSurvey>,
    /// The models' first few different warnings, by section and variant.
    warnings: Mutex<BTreeMap<(usize, u32, usize), String>>,
}

/// What the threads have found out about one section so far.
struct SectionSurvey {
    /// Each variant's status, or 0 until it is known.
    statuses: Vec<AtomicU8>,
    /// Each different list of extra metrics, with the first variant that has it.
    extra_metrics: Mutex<Vec<(u32, Vec<Metric>)>>,
    some_have_no_extras: AtomicBool,
    /// The paths of the names that have matched nothing in any variant so far; none before the first variant.
    unmatched: Mutex<Option<Vec<String>>>,
    are_all_matched: AtomicBool,
}

/// What the plan keeps of that.
pub(super) struct SectionFacts {
    statuses: Vec<u8>,
    /// Every metric that some variant has beyond the model's fixed ones, in order of first appearance.
    pub extra_metrics: Vec<Metric>,
}

impl SectionFacts {
    pub fn is_random(&self, variant: u32) -> bool {
        self.statuses[variant as usize] == PointStatus::Random as u8
    }

    pub fn is_ever_random(&self) -> bool {
        self.statuses.contains(&(PointStatus::Random as u8))
    }
}

impl<'a> Validation<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self> {
        let survey = |section| SectionSurvey {
            statuses: (0..scenario.variants(section)).map(|_| AtomicU8::new(0)).collect(),
            extra_metrics: Mutex::default(),
            some_have_no_extras: AtomicBool::new(false),
            unmatched: Mutex::default(),
            are_all_matched: AtomicBool::new(false),
        };
        let sections = (0..scenario.sections.len()).map(survey).collect();
        Ok(Self { scenario, only: read_only(scenario)?, sections, warnings: Mutex::default() })
    }

    /// Each point's status, or the mistakes of the first that has any. It runs on the current thread pool.
    pub fn check_all(&self, points: Range<u32>) -> Result<Vec<PointStatus>> {
        let mut statuses = vec![PointStatus::Fixed; points.len()];
        // Few large shares, as a fresh instance may have a large map to read.
        let share = points.len().div_ceil(4 * rayon::current_num_threads());
        let first_mistaken = statuses.par_chunks_mut(share).enumerate().find_map_first(|(nth, statuses)| {
            let mut instances = instances(self.scenario);
            (points.start + (nth * share) as u32..).zip(statuses).find_map(|(point, status)| {
                *status = self.check_point(&mut instances, point);
                (*status == PointStatus::Mistaken).then_some(point)
            })
        });
        first_mistaken.map_or(Ok(statuses), |point| Err(self.explain(point)))
    }

    fn check_point(&self, instances: &mut [Box<dyn ModelInstance>], point: u32) -> PointStatus {
        if self.scenario.matchups.as_ref().is_some_and(|matchups| matchups.leaves_out(point)) {
            return PointStatus::UnwantedMirror;
        } else if self.only.as_ref().is_some_and(|only| !only.holds(self.scenario, point, &[])) {
            return PointStatus::Excluded;
        }
        let statuses = instances
            .iter_mut()
            .enumerate()
            .map(|(section, instance)| self.check_section(&mut **instance, section, point));
        statuses.max().unwrap_or(PointStatus::Fixed)
    }

    fn check_section(&self, instance: &mut dyn ModelInstance, section: usize, point: u32) -> PointStatus {
        let variant = self.scenario.variant(section, point);
        let known = &self.sections[section].statuses[variant as usize];
        let mut playable = [PointStatus::Fixed, PointStatus::Random].into_iter();
        if let Some(status) = playable.find(|status| *status as u8 == known.load(Relaxed)) {
            return status;
        }
        let status = match self.try_section(instance, section, point) {
            Ok(is_random) => {
                self.note_extras_and_warnings(instance, section, variant);
                self.sections[section].note_unmatched_names(instance);
                if is_random { PointStatus::Random } else { PointStatus::Fixed }
            }
            Err(mistakes) if self.scenario.spares(point, section, &mistakes) => PointStatus::Unplayable,
            Err(_) => PointStatus::Mistaken,
        };
        known.store(status as u8, Relaxed);
        status
    }

    fn note_extras_and_warnings(&self, instance: &dyn ModelInstance, section: usize, variant: u32) {
        let (survey, extras) = (&self.sections[section], instance.extra_metrics());
        if !extras.is_empty() {
            let mut lists = lock(&survey.extra_metrics);
            match lists.iter_mut().find(|(_, list)| *list == extras) {
                Some((first, _)) => *first = variant.min(*first),
                None => lists.push((variant, extras)),
            }
        } else if !survey.some_have_no_extras.load(Relaxed) {
            survey.some_have_no_extras.store(true, Relaxed);
        }
        for (nth, text) in instance.warnings().into_iter().enumerate() {
            let (mut warnings, place) = (lock(&self.warnings), (section, variant, nth));
            warnings.retain(|earlier, other| *other != text || *earlier < place);
            if warnings.values().all(|other| *other != text) {
                warnings.insert(place, text);
            }
            if warnings.len() > MOST_WARNINGS {
                warnings.pop_last();
            }
        }
    }

    /// Whether a section draws random numbers at a point, or else what is wrong with it there.
    fn try_section(&self, instance: &mut dyn ModelInstance, section: usize, point: u32) -> Result<bool, Vec<Mistake>> {
        self.scenario.configure(instance, section, point, &[]).into_result().map_err(|mistakes| mistakes.0)?;
        let prepared = instance.prepare().map_err(|mistakes| mistakes.0)?;
        let sampling =
            self.scenario.run.timeline_s.map(|every_s| Sampling { every_s, duration_s: prepared.duration_s });
        if sampling.is_some_and(|sampling| sampling.samples() > MOST_TIMELINE_ROWS) {
            let limit = number::count(MOST_TIMELINE_ROWS as u64, "row");
            return Err(vec![Mistake::new(
                "",
                format!("at this `run.timeline_s` a match is over the limit of {limit}"),
            )]);
        }
        Ok(prepared.random)
    }

    /// Refuses the names that have matched nothing at any point, as they stand at `point`, which can be played.
    pub fn refuse_unmatched_names(&self, point: u32) -> Result<()> {
        for (section, survey) in self.sections.iter().enumerate().filter(|(_, it)| !it.are_all_matched.load(Relaxed)) {
            let (mut instance, paths) = (self.scenario.sections[section].section.instance(), lock(&survey.unmatched));
            let mut mistakes =
                self.try_section(&mut *instance, section, point).err().unwrap_or_else(|| instance.unmatched_names());
            mistakes.retain(|mistake| paths.iter().flatten().any(|path| *path == mistake.path));
            if !mistakes.is_empty() {
                return Err(self.scenario.refuse(point, section, &mistakes, &*instance));
            }
        }
        Ok(())
    }

    /// The mistakes of a point that has some.
    pub fn explain(&self, point: u32) -> Error {
        let sections = instances(self.scenario).into_iter().enumerate().map(|(section, mut instance)| {
            let outcome = self.try_section(&mut *instance, section, point);
            outcome.map_err(|mistakes| self.scenario.refuse(point, section, &mistakes, &*instance))
        });
        crate::error::gather(sections)
            .err()
            .unwrap_or_else(|| Error::input("a model refused a point, then accepted it"))
    }

    pub fn why_unplayable(&self, point: u32) -> Option<String> {
        let mut instances = instances(self.scenario).into_iter().enumerate();
        let mistakes =
            instances.find_map(|(section, mut instance)| self.try_section(&mut *instance, section, point).err())?;
        Some(format!("{}: {}", self.scenario.describe_point(point), mistakes.first()?.message))
    }

    /// The facts about each section, and the models' warnings.
    pub fn finish(self) -> (Vec<SectionFacts>, Vec<String>) {
        (
            self.sections.into_iter().map(SectionSurvey::finish).collect(),
            lock(&self.warnings).values().cloned().collect(),
        )
    }
}

impl SectionSurvey {
    fn note_unmatched_names(&self, instance: &dyn ModelInstance) {
        if !self.are_all_matched.load(Relaxed) {
            let here: Vec<String> = instance.unmatched_names().into_iter().map(|mistake| mistake.path).collect();
            let mut unmatched = lock(&self.unmatched);
            let everywhere = unmatched.get_or_insert_with(|| here.clone());
            everywhere.retain(|path| here.contains(path));
            self.are_all_matched.store(everywhere.is_empty(), Relaxed);
        }
    }

    fn finish(self) -> SectionFacts {
        let (mut lists, mut extra_metrics) = (std::mem::take(&mut *lock(&self.extra_metrics)), Vec::<Metric>::new());
        lists.sort_by_key(|(first_variant, _)| *first_variant);
        for metric in lists.iter().flat_map(|(_, list)| list) {
            let is_in = |list: &[Metric]| list.iter().any(|other| other.name == metric.name);
            if !is_in(&extra_metrics) {
                let is_lacking = self.some_have_no_extras.load(Relaxed) || !lists.iter().all(|(_, list)| is_in(list));
                extra_metrics.push(Metric { optional: metric.optional || is_lacking, ..metric.clone() });
            }
        }
        SectionFacts { statuses: self.statuses.into_iter().map(AtomicU8::into_inner).collect(), extra_metrics }
    }
}

pub(super) fn instances(scenario: &Scenario) -> Vec<Box<dyn ModelInstance>> {
    scenario.sections.iter().map(|part| part.section.instance()).collect()
}

pub(super) fn read_only(scenario: &Scenario) -> Result<Option<Formula>> {
    let only = scenario.root.get("run").and_then(|run| run.get("only"));
    only.map(|node| Formula::read(scenario, "run.only", node, &[])).transpose()
}
