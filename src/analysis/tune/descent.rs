//! Improving on one candidate, at one rung of seeds.
//!
//! The slopes recommend most moves. Where they mislead, as on a staircase or a plateau, bisection and steps along
//! each knob take over.

use super::gauge::{Gauge, Reading};
use super::merit::{Aims, Merit, past};
use super::slopes::Slopes;
use super::space::{self, Spot};
use super::trials::{Step, Trials};

/// The first step along a knob, as a share of its range.
const FIRST_STRIDE: f64 = 0.25;
/// A miss of this many standard errors is more than noise.
pub(super) const CLEAR_ERRORS: f64 = 2.5;
/// In comparing candidates, a miss of this many standard errors counts as none.
pub(super) const FORGIVEN_ERRORS: f64 = 0.5;
/// A challenger stays in the race while it would win if it were better by this many standard errors.
const DOUBT_ERRORS: f64 = 1.5;
/// A predicted saving of less change than this is not worth a trial.
const LEAST_SAVING: f64 = 0.02;

/// On many seeds, a descent towards bands may cost as much as this many candidates. Past that it is creeping along
/// a cliff, and a new start is cheaper.
const MOST_COSTLY_TRIALS: u64 = 4;
pub(super) const MANY_SEEDS: u32 = 64;

/// The candidate in hand, and what has been learnt on the way to it.
pub(super) struct Descent<'a> {
    pub trials: Trials<'a>,
    pub centre: usize,
    pub rung: usize,
    /// How far the slopes are trusted, as a share of each range.
    radius: f64,
    /// The centres at this rung. The yardstick shifts with the centre, so without this two could take turns.
    passed: Vec<usize>,
    /// The knobs that changed nothing when last moved alone. A fit would lend them the roughness of the others.
    idle: Vec<bool>,
    /// The count of matches at which the descent gives up.
    allowance: u64,
}

impl<'a> Descent<'a> {
    pub fn new(trials: Trials<'a>) -> Self {
        Self {
            idle: vec![false; trials.problem.sliders.len()],
            trials,
            centre: 0,
            rung: 0,
            radius: 1.0,
            passed: Vec::new(),
            allowance: u64::MAX,
        }
    }

    /// Starts anew from a trial that can be played.
    pub fn stand_on(&mut self, centre: usize, rung: usize) -> Step<()> {
        self.trials.raise(&[centre], rung)?;
        (self.centre, self.rung, self.radius, self.passed) = (centre, rung, 1.0, vec![centre]);
        Ok(())
    }

    pub fn gauges(&self) -> impl Iterator<Item = (&'a Gauge, Reading)> {
        self.trials.problem.gauges.iter().zip(self.readings().iter().copied())
    }

    fn readings(&self) -> &[Reading] {
        &self.trials.all[self.centre].readings[self.rung]
    }

    fn spot(&self) -> Spot {
        self.trials.all[self.centre].spot.clone()
    }

    pub fn seeds(&self) -> u32 {
        self.trials.problem.rungs[self.rung]
    }

    pub fn is_top_rung(&self) -> bool {
        self.rung + 1 == self.trials.problem.rungs.len()
    }

    /// Whether the centre misses a band by more than so many standard errors, or at all if it gets no more seeds.
    pub fn misses_by(&self, errors: f64) -> bool {
        let errors = |gauge: &Gauge| if self.is_top_rung() || gauge.is_brittle { 0.0 } else { errors };
        self.gauges().any(|(gauge, reading)| gauge.room(reading.value) < -errors(gauge) * reading.error)
    }

    pub fn aims(&self, errors: f64) -> Aims {
        let errors = if self.is_top_rung() { 0.0 } else { errors };
        Aims::new(&self.trials.problem.gauges, self.readings(), self.seeds(), errors)
    }

    /// A trial's merit at a rung, or at its highest below that.
    pub fn merit(&self, aims: &Aims, trial: usize, rung: usize) -> Merit {
        let trial = &self.trials.all[trial];
        let Some(readings) = trial.readings.iter().take(rung + 1).next_back() else { return Merit::REFUSED };
        aims.merit(readings.iter().map(|it| it.value), space::change(&self.trials.problem.sliders, &trial.spot))
    }

    /// Plays a step from the centre along each knob, which gives the first slopes.
    pub fn probe(&mut self) -> Step<()> {
        let mut probes = Vec::new();
        for (knob, slider) in self.trials.problem.sliders.iter().enumerate().filter(|(_, slider)| slider.is_ordered) {
            let at = self.spot()[knob];
            let inward = if slider.share(at) > 0.5 { -FIRST_STRIDE } else { FIRST_STRIDE };
            for stride in [inward, -inward] {
                let probe = self.trials.at(self.with(knob, slider.step(at, stride)))?;
                if self.trials.all[probe].refusal.is_none() {
                    probes.push((knob, probe));
                    break;
                }
            }
        }
        self.trials.raise(&probes.iter().map(|&(_, probe)| probe).collect::<Vec<_>>(), 0)?;
        probes.into_iter().for_each(|(knob, probe)| self.idle[knob] = !self.differ(self.centre, probe));
        Ok(())
    }

    /// Moves until the centre is as good as these seeds can tell, or nothing near it is better.
    pub fn descend(&mut self) -> Step<()> {
        let (has_goal, is_exact) = (self.trials.problem.has_goal(), self.readings().iter().all(|it| it.error == 0.0));
        let strides = [FIRST_STRIDE, 1.0, 1.0 / 16.0, 1.0 / 64.0, 1.0 / 256.0];
        let mut strides = strides[..if is_exact { 5 } else { 3 + usize::from(has_goal) }].iter().peekable();
        let is_costly = self.seeds() >= MANY_SEEDS && !has_goal;
        let cost = u64::from(self.seeds()) * self.trials.problem.points.len() as u64;
        self.allowance = if is_costly { self.trials.matches + MOST_COSTLY_TRIALS * cost } else { u64::MAX };
        while self.trials.matches < self.allowance {
            self.follow_slopes()?;
            let misses = self.misses_by(CLEAR_ERRORS);
            let Some(&&stride) = strides.peek().filter(|_| misses || has_goal) else { break };
            if misses && self.bisect()? || self.poll(stride)? {
                self.radius = self.radius.max(stride);
            } else {
                strides.next();
            }
        }
        self.allowance = u64::MAX;
        // More seeds only move the centre a little, so this is worth its matches once.
        if self.rung == 0 { self.draw_back(is_exact && !has_goal) } else { Ok(()) }
    }

    /// What the slopes recommend and the merit that they expect of it, if that beats the centre's by `aims`.
    pub fn recommendation(&self, aims: &Aims) -> Option<(Spot, Merit)> {
        let (spot, merit) = Slopes::fit(&self.trials, self.centre, self.rung, &self.idle).propose(aims, self.radius);
        (spot != self.spot() && merit.beats(self.merit(aims, self.centre, self.rung), LEAST_SAVING))
            .then_some((spot, merit))
    }

    fn follow_slopes(&mut self) -> Step<()> {
        let mut failures = 0;
        while failures < 3
            && let Some((spot, _)) = self.recommendation(&self.aims(FORGIVEN_ERRORS))
        {
            let distance = space::distance(&self.trials.problem.sliders, &self.spot(), &spot);
            if self.challenge(spot)? {
                (self.radius, failures) = (self.radius.max(2.0 * distance), 0);
            } else {
                (self.radius, failures) = (0.6 * distance, failures + 1);
            }
        }
        Ok(())
    }

    /// If some trial is past the other end of the band that the centre misses most, a value in the band lies
    /// between them, however flat the ground is at both.
    fn bisect(&mut self) -> Step<bool> {
        let (problem, rung) = (self.trials.problem, self.rung);
        let misses = self.gauges().map(|(gauge, reading)| past(gauge.band, reading.value)).enumerate();
        let Some((gauge, miss)) = misses.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) else { return Ok(false) };
        // Whether a trial has reached the band or passed it, as far as it has played.
        let is_across = |trials: &Trials, trial: usize| {
            let value =
                trials.all[trial].readings.iter().take(rung + 1).next_back().map(|readings| readings[gauge].value);
            value.is_some_and(|value| miss * past(problem.gauges[gauge].band, value) <= 0.0)
        };
        let (mut near, start) = (self.spot(), self.centre);
        let across = (0..self.trials.all.len()).filter(|&trial| is_across(&self.trials, trial));
        let distance = |spot: &&Spot| space::distance(&problem.sliders, &near, spot);
        let far = across.map(|trial| &self.trials.all[trial].spot).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let Some(mut far) = far.cloned() else { return Ok(false) };
        for _ in 0..if self.seeds() < MANY_SEEDS { 12 } else { 3 } {
            let middle = problem.sliders.iter().zip(near.iter().zip(&far)).map(|(slider, (&near, &far))| {
                let share = slider.share(near).midpoint(slider.share(far));
                if near == far || !slider.is_ordered {
                    far
                } else {
                    slider.near(share, slider.distance(near, far) / 4.0)
                }
            });
            let middle: Spot = middle.collect();
            if middle == near || middle == far || self.challenge(middle.clone())? {
                break;
            }
            let trial = self.trials.at(middle.clone())?;
            if is_across(&self.trials, trial) { far = middle } else { near = middle }
        }
        Ok(self.centre != start)
    }

    /// Tries a step each way along each knob, and every other value of one that has no order.
    fn poll(&mut self, stride: f64) -> Step<bool> {
        let start = self.centre;
        for (knob, slider) in self.trials.problem.sliders.iter().enumerate() {
            let at = self.spot()[knob];
            let steps = match slider.is_ordered {
                true => vec![slider.step(at, stride), slider.step(at, -stride)],
                false => (0..=slider.high as u32).map(f64::from).collect(),
            };
            for step in steps {
                let (before, trial) = (self.centre, self.trials.at(self.with(knob, step))?);
                let wins = self.challenge(self.with(knob, step))?;
                self.idle[knob] &= !self.differ(before, trial);
                if wins && slider.is_ordered {
                    break;
                }
            }
        }
        Ok(self.centre != start)
    }

    /// Sends home each knob that can go, and with `inching` takes the others as near as they can come.
    fn draw_back(&mut self, inching: bool) -> Step<()> {
        let sliders = &self.trials.problem.sliders;
        for (knob, slider) in sliders.iter().enumerate() {
            self.challenge(self.with(knob, slider.home))?;
        }
        for (knob, slider) in sliders.iter().enumerate().filter(|(_, slider)| inching && slider.is_ordered) {
            // The stride doubles while that works, and then halves.
            let least = if slider.is_fine { 0.01 } else { 1.0 / slider.knob.levels().unwrap_or(1) as f64 / 8.0 };
            let (mut stride, mut factor) = (least, 2.0);
            while stride >= least && self.spot()[knob] != slider.home {
                let at = self.spot()[knob];
                let step = slider.step(at, stride.min(slider.distance(at, slider.home)).copysign(slider.home - at));
                if !self.challenge(self.with(knob, step))? {
                    factor = 0.5;
                    stride *= factor;
                } else if factor > 1.0 {
                    stride *= factor;
                }
            }
        }
        Ok(())
    }

    /// Whether two trials are known to differ on the first seeds.
    fn differ(&self, one: usize, other: usize) -> bool {
        let [one, other] = [one, other].map(|trial| self.trials.all[trial].readings.first());
        one.zip(other).is_some_and(|(one, other)| one.iter().zip(other).any(|(a, b)| a.raw.total_cmp(&b.raw).is_ne()))
    }

    fn with(&self, knob: usize, at: f64) -> Spot {
        let mut spot = self.spot();
        spot[knob] = at;
        spot
    }

    /// Races a spot against the centre, which it becomes if it wins. It gets more seeds only while it may.
    pub fn challenge(&mut self, spot: Spot) -> Step<bool> {
        let change = space::change(&self.trials.problem.sliders, &spot);
        let (trial, aims) = (self.trials.at(spot)?, self.aims(FORGIVEN_ERRORS));
        if self.passed.contains(&trial)
            || self.trials.all[trial].refusal.is_some()
            || self.trials.matches >= self.allowance
        {
            return Ok(false);
        }
        let to_beat = self.merit(&aims, self.centre, self.rung);
        for rung in self.trials.all[trial].readings.len().saturating_sub(1)..self.rung {
            self.trials.raise(&[trial], rung)?;
            let [theirs, ours] = [trial, self.centre].map(|trial| &self.trials.all[trial].readings[rung]);
            // The centre has shown how lucky these few seeds are, and they are about as lucky for the challenger.
            let hopes = aims.0.iter().zip(self.readings()).enumerate().map(|(gauge, (aim, settled))| {
                let luck = Some(ours[gauge].value - settled.value).filter(|luck| luck.is_finite()).unwrap_or(0.0);
                aim.at_best(theirs[gauge].value - luck, DOUBT_ERRORS * theirs[gauge].error.max(ours[gauge].error))
            });
            if !aims.merit(hopes, change).beats(to_beat, 0.0) {
                return Ok(false);
            }
        }
        self.trials.raise(&[trial], self.rung)?;
        let wins = self.merit(&aims, trial, self.rung).beats(to_beat, 0.0);
        if wins {
            self.centre = trial;
            self.passed.push(trial);
        }
        Ok(wins)
    }
}
