//! Convoys on the move. A *trip* goes from one end of a line or `send` to the other, and a *leg* crosses one route.

use super::{ConvoyMatch, jittered};
use crate::model::{Observer, Stream};
use crate::models::convoy::NEVER;
use crate::models::convoy::board::{ConvoyKind, ConvoyPlan};
use crate::models::convoy::event::{Event, Leg, Whereabouts};
use crate::models::convoy::goods::EPSILON;
use crate::models::convoy::network::leg_s;

/// A convoy during a match. Each has its own random numbers, so changing one does not alter the others' draws.
#[derive(Debug)]
pub(super) struct Journey {
    /// Its latest leg, which it is on until `leg.end_s`.
    leg: Leg,
    /// Its next waypoint, or else where its trip ends.
    heading_for: usize,
    /// Where its trip ends.
    destination: usize,
    /// How many of its waypoints it has yet to reach, as of the end of `leg`.
    waypoints_left: usize,
    /// Whether it will be ambushed at the end of the leg. That is drawn when the leg starts.
    is_ambushed: bool,
    travel_random: Stream,
    ambush_random: Stream,
}

impl Journey {
    pub fn new(seed: u64) -> Self {
        let travel_random = Stream::from_hash(seed, const { Stream::hash("convoy.travel") });
        let ambush_random = Stream::from_hash(seed, const { Stream::hash("convoy.ambush") });
        Self {
            leg: Leg::default(),
            heading_for: 0,
            destination: 0,
            waypoints_left: 0,
            is_ambushed: false,
            travel_random,
            ambush_random,
        }
    }

    /// Starts a trip from `from` to `destination`, which is `plan.to` or, on a line's way back, where it loads.
    #[inline]
    fn start_trip(&mut self, plan: &ConvoyPlan, from: usize, destination: usize) {
        self.destination = destination;
        self.waypoints_left = plan.via.len();
        self.heading_for = self.next_stop(plan);
        self.pass_through(plan, from);
    }

    /// Records reaching `territory`. If that is the next waypoint, the convoy heads for the one after.
    #[inline]
    fn pass_through(&mut self, plan: &ConvoyPlan, territory: usize) {
        while self.waypoints_left > 0 && territory == self.heading_for {
            self.waypoints_left -= 1;
            self.heading_for = self.next_stop(plan);
        }
    }

    /// The next waypoint, or else the destination. On the way back the waypoints come in reverse.
    #[inline]
    fn next_stop(&self, plan: &ConvoyPlan) -> usize {
        match self.waypoints_left {
            0 => self.destination,
            left if self.destination == plan.to => plan.via[plan.via.len() - left],
            left => plan.via[left - 1],
        }
    }
}

impl ConvoyMatch<'_> {
    /// Sends a convoy that has just been loaded in `territory` on its way.
    pub(super) fn depart(&mut self, convoy: usize, territory: usize, observer: &mut impl Observer<Event>) {
        let plan = &self.board.convoys[convoy];
        let load = &self.state.loads[convoy];
        for (resource, amount) in load.iter() {
            self.report(observer, Event::Load { convoy, territory, resource, amount });
        }
        let total = load.total();
        if total > EPSILON {
            self.departed_load += total;
            self.departed_capacity += plan.fleet.capacity;
        }
        self.state.journeys[convoy].start_trip(plan, territory, plan.to);
        self.start_leg(convoy, territory, observer);
    }

    /// Starts the next leg of its trip from `from`. When nobody listens, legs that end with no ambush and short of
    /// the destination are merged with the next, since they affect nothing else on the board.
    fn start_leg<O: Observer<Event>>(&mut self, convoy: usize, mut from: usize, observer: &mut O) {
        let board = self.board;
        let journey = &mut self.state.journeys[convoy];
        let plan = &board.convoys[convoy];
        let load = self.state.loads[convoy].total();
        let mut start_s = self.now_s;
        while let Some(route) = board.network.next_route(from, journey.heading_for) {
            let road = &board.network.roads[route];
            let ambush_chance = board.ambush_chances[route];
            let time_s =
                leg_s(road.distance, plan.fleet.speed, jittered(&mut journey.travel_random, board.travel_jitter));
            journey.leg = Leg { route, from, to: road.other_end(from), start_s, end_s: start_s.saturating_add(time_s) };
            journey.is_ambushed = load > EPSILON && ambush_chance > 0.0 && journey.ambush_random.chance(ambush_chance);
            from = journey.leg.to;
            start_s = journey.leg.end_s;
            journey.pass_through(plan, from);
            if O::LISTENING || journey.is_ambushed || from == journey.heading_for || start_s > board.end_s {
                break;
            }
        }
        observer.notice(self.now_s.into(), Event::Depart { convoy, leg: journey.leg, load });
        self.schedule_travel::<O>(convoy);
    }

    /// Schedules the end of a convoy's leg or, for a listener, the end of its next quarter.
    fn schedule_travel<O: Observer<Event>>(&mut self, convoy: usize) {
        let Leg { start_s, end_s, .. } = self.state.journeys[convoy].leg;
        let quarter = |nth: u64| start_s + (u64::from(end_s - start_s) * nth / 4) as u32;
        let next_quarter_s = (1..4).map(quarter).find(|&second| O::LISTENING && second > self.now_s);
        self.state.agenda.set(convoy, next_quarter_s.unwrap_or(end_s));
    }

    pub(super) fn report_progress(&self, convoy: usize, observer: &mut impl Observer<Event>) {
        let leg = self.state.journeys[convoy].leg;
        if self.now_s < leg.end_s {
            let share = f64::from(self.now_s - leg.start_s) / f64::from(leg.end_s - leg.start_s);
            self.report(observer, Event::Progress { convoy, leg, share });
        }
    }

    /// Plays a convoy's turn, which comes at the end of a leg or, for a listener, of a quarter of one.
    pub(super) fn travel<O: Observer<Event>>(&mut self, convoy: usize, observer: &mut O) {
        let Journey { leg, heading_for, is_ambushed, .. } = self.state.journeys[convoy];
        if O::LISTENING && self.now_s < leg.end_s {
            self.report_progress(convoy, observer);
            return self.schedule_travel::<O>(convoy);
        }
        if is_ambushed {
            let amount = self.state.loads[convoy].total();
            self.state.loads[convoy].clear();
            self.metrics.lost += amount;
            self.report(observer, Event::Ambush { convoy, leg, amount });
        }
        let territory = leg.to;
        self.report(observer, Event::Arrive { convoy, territory });
        if territory != heading_for {
            return self.start_leg(convoy, territory, observer);
        }
        match self.board.convoys[convoy].kind {
            ConvoyKind::Line { from, min_stock } if from == territory => {
                self.state.agenda.set(convoy, NEVER);
                self.start_waiting(convoy, from, min_stock);
            }
            ConvoyKind::Line { from, .. } => {
                self.unload(convoy, territory, observer);
                self.state.journeys[convoy].start_trip(&self.board.convoys[convoy], territory, from);
                self.start_leg(convoy, territory, observer);
            }
            ConvoyKind::Sent { ref units, .. } => {
                self.state.agenda.set(convoy, NEVER);
                self.unload(convoy, territory, observer);
                units.iter().for_each(|&unit| self.set_whereabouts(unit, Whereabouts::Waiting { territory }, observer));
            }
        }
    }

    fn unload(&mut self, convoy: usize, territory: usize, observer: &mut impl Observer<Event>) {
        let load = &mut self.state.loads[convoy];
        for (resource, amount) in load.iter() {
            self.state.territories[territory].stock.add(resource, amount);
            observer.notice(self.now_s.into(), Event::Unload { convoy, territory, resource, amount });
        }
        let total = load.total();
        load.clear();
        self.metrics.delivered += total;
        if total > EPSILON {
            self.metrics.trips += 1;
            self.metrics.first_arrival_s.get_or_insert(self.now_s);
        }
        self.schedule_loading(territory);
    }
}
