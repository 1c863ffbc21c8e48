//! One match, from event to event.
//!
//! The agenda has a slot for each convoy, then one for the orders, then one for the loading in each territory. Events
//! of the same second are played in that order. `travel`, `orders` and `stocks` handle the three kinds.
//!
//! Gathering ticks are not events. Whatever reads a stock first pays it for the ticks up to that second, which gives
//! the same result because arrivals only add to a stock.

mod orders;
mod stocks;
mod travel;

use super::NEVER;
use super::board::{Convoy, ConvoyKind};
use super::event::{Event, Whereabouts};
use super::gathering::DepositState;
use super::goods::Goods;
use super::{Metrics, Scratch};
use crate::model::{Observer, Stream};
use crate::models::agenda::{Agenda, Turn};
use stocks::TerritoryState;
use travel::Journey;

/// All that changes in a match. It is kept between matches only for its allocations.
#[derive(Debug, Default)]
pub(super) struct State {
    agenda: Agenda,
    /// By territory.
    territories: Vec<TerritoryState>,
    /// By deposit.
    deposits: Vec<DepositState>,
    /// By convoy.
    journeys: Vec<Journey>,
    /// By convoy.
    loads: Vec<Goods>,
    /// By single unit.
    units: Vec<Whereabouts>,
}

/// A match under way. Another model can stop it at any second, to bring goods in or take them out.
pub(crate) struct ConvoyMatch<'a> {
    board: &'a Convoy,
    state: &'a mut State,
    now_s: u32,
    orders_given: usize,
    /// The total load of the departures that had one.
    departed_load: f64,
    /// The total capacity of the same departures.
    departed_capacity: f64,
    metrics: Metrics,
}

/// A uniform draw from 1 ± `jitter`.
#[inline]
fn jittered(stream: &mut Stream, jitter: f64) -> f64 {
    if jitter > 0.0 { stream.between(1.0 - jitter, 1.0 + jitter) } else { 1.0 }
}

impl<'a> ConvoyMatch<'a> {
    pub(crate) fn start(
        board: &'a Convoy,
        seed: u64,
        Scratch { state, .. }: &'a mut Scratch,
        observer: &mut impl Observer<Event>,
    ) -> Self {
        state.agenda.reset(board.convoys.len() + 1 + board.territories.len());
        state.territories.resize_with(board.territories.len(), TerritoryState::default);
        state.territories.iter_mut().zip(&board.territories).for_each(|(here, territory)| here.reset(&territory.stock));
        state.deposits.clear();
        state.deposits.extend(board.deposits.iter().map(|deposit| {
            let yield_factor = jittered(
                &mut Stream::from_hash(seed ^ deposit.salt, const { Stream::hash("convoy.yield") }),
                board.yield_jitter,
            );
            DepositState::new(deposit.amount, yield_factor)
        }));
        state.journeys.clear();
        state.journeys.extend(board.convoys.iter().map(|plan| Journey::new(seed ^ plan.salt)));
        state.loads.resize_with(board.convoys.len(), Goods::default);
        state.loads.iter_mut().for_each(Goods::clear);
        state.units.clear();
        state.units.extend(board.units.iter().map(|unit| Whereabouts::Waiting { territory: unit.starts_at }));

        let mut started = Self {
            board,
            state,
            now_s: 0,
            orders_given: 0,
            departed_load: 0.0,
            departed_capacity: 0.0,
            metrics: Metrics::default(),
        };
        started.report_positions(observer);
        for (crew, &gatherer) in board.crews.iter().enumerate() {
            observer.notice(0.0, Event::Crew { crew });
            started.start_gatherer(gatherer);
        }
        for (convoy, plan) in board.convoys.iter().enumerate() {
            if let ConvoyKind::Line { from, min_stock } = plan.kind
                && plan.fleet.has_units()
            {
                started.start_waiting(convoy, from, min_stock);
            }
        }
        started.schedule_next_order();
        started
    }

    /// Plays on to just after the arrivals of `second`.
    pub(crate) fn play_to_arrivals(&mut self, second: u32, observer: &mut impl Observer<Event>) {
        self.play_until(second, self.orders_slot(), observer);
        self.now_s = second;
    }

    /// Plays every second before `second`.
    pub(crate) fn play_before(&mut self, second: u32, observer: &mut impl Observer<Event>) {
        self.play_until(second, 0, observer);
    }

    /// Ends the match just after this second's arrivals, so that a gathering tick in this second is not paid.
    pub(crate) fn end_early(&mut self, observer: &mut impl Observer<Event>) {
        self.pay_and_report(self.now_s.saturating_sub(1), observer);
    }

    /// Plays to the end of the last second.
    pub(super) fn finish(mut self, observer: &mut impl Observer<Event>) -> Metrics {
        let board = self.board;
        self.play_before(board.end_s + 1, observer);
        self.now_s = board.end_s;
        self.pay_and_report(board.end_s, observer);
        let origins =
            self.state.territories.iter().zip(&board.territories).filter(|(_, territory)| territory.starts_line);
        Metrics {
            delivered_per_minute: self.metrics.delivered / board.minutes,
            in_transit: self.state.loads.iter().fold(0.0, |sum, load| sum + load.total()),
            load_factor: (self.departed_capacity > 0.0).then(|| self.departed_load / self.departed_capacity),
            backlog: origins.fold(0.0, |sum, (here, _)| sum + here.stock.total()),
            fleet_cost: board.fleet_cost,
            ..self.metrics
        }
    }

    /// Ends the match: pays every stock its ticks up to `by_s`, and reports where everything is.
    fn pay_and_report(&mut self, by_s: u32, observer: &mut impl Observer<Event>) {
        (0..self.board.territories.len()).for_each(|territory| self.pay_ticks(territory, by_s, observer));
        self.report_positions(observer);
    }

    /// Plays every event that comes before `slot` in `second`. Each handler schedules its own slot's next event.
    fn play_until(&mut self, second: u32, slot: usize, observer: &mut impl Observer<Event>) {
        while self.state.agenda.next() < Turn::new(second.into(), slot) {
            let turn = self.state.agenda.next();
            let slot = turn.actor();
            self.now_s = turn.tick() as u32;
            match slot.checked_sub(self.orders_slot()) {
                None => self.travel(slot, observer),
                Some(0) => self.give_order(observer),
                Some(past_orders) => self.load_lines(past_orders - 1, observer),
            }
        }
    }

    fn orders_slot(&self) -> usize {
        self.board.convoys.len()
    }

    fn loading_slot(&self, territory: usize) -> usize {
        self.orders_slot() + 1 + territory
    }

    fn schedule_next_order(&mut self) {
        let at_s = self.board.orders.get(self.orders_given).map_or(NEVER, |order| order.at_s);
        self.state.agenda.set(self.orders_slot(), at_s);
    }

    fn report(&self, observer: &mut impl Observer<Event>, event: Event) {
        observer.notice(self.now_s.into(), event);
    }

    /// Tells a listener where all goods, units and convoys are.
    fn report_positions<O: Observer<Event>>(&self, observer: &mut O) {
        if !O::LISTENING {
            return;
        }
        for (territory, here) in self.state.territories.iter().enumerate() {
            for (resource, amount) in here.stock.iter() {
                self.report(observer, Event::Stock { territory, resource, amount });
            }
        }
        for (unit, &is) in self.state.units.iter().enumerate() {
            self.report(observer, Event::Unit { unit, is });
        }
        (0..self.board.convoys.len()).for_each(|convoy| self.report_progress(convoy, observer));
    }
}
