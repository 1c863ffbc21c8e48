//! Stopping a harvester in the middle of a task: by an order, by the loss of its depot, or at the end of the match.

use fearless_simd::Simd;

use super::Game;
use super::harvester::{Harvester, Task};
use super::rule_set::RuleSet;
use crate::model::Observer;
use crate::models::agenda::Tick;
use crate::models::economy::event::{Event, What};

impl<S: Simd, O: Observer<Event>, R: RuleSet> Game<'_, S, O, R> {
    /// Stops a harvester where it is as `tick` begins, and frees whatever it held. It is left idle.
    #[inline(always)]
    pub(super) fn interrupt(&mut self, harvester: &mut Harvester, tick: Tick) {
        self.turn_to(harvester);
        self.halt(harvester, tick);
        self.cut_short(harvester, tick, tick);
        let claims_ore = self.claims_ore();
        match harvester.task {
            Task::Seeking(claimed) if R::BASIC && claims_ore => {
                self.stock.offers[0].set(claimed, true);
                self.wake_sleepers(tick, 0);
            }
            Task::Seeking(_) if !R::BASIC => {
                self.stock.leave::<R>(harvester.tile);
                if claims_ore && self.stock.drop_claim(harvester.tile, harvester.player) {
                    self.wake_sleepers(tick, 0);
                }
            }
            Task::QueueingAtTile | Task::Harvesting(_) if !R::BASIC => {
                self.leave_tile(harvester, tick);
                self.wake_sleepers(tick, 0);
            }
            Task::QueueingAtDepot(depot) | Task::Unloading(depot) if !R::BASIC => {
                self.leave_dock(harvester, depot, tick)
            }
            Task::WaitingForOre | Task::WaitingForDepot => self.sleepers.retain(|&other| other != harvester.index),
            _ => {}
        }
        harvester.task = Task::Idle;
    }

    /// Puts a driving harvester where it is as `tick` begins. That is rare, so its route is found again, not kept.
    #[inline(always)]
    pub(super) fn halt(&mut self, harvester: &mut Harvester, tick: Tick) {
        if matches!(harvester.task, Task::Manual | Task::Seeking(_) | Task::Returning(_)) {
            let pace = self.own_rules.pace;
            let route = self.router.route(self.simd, &self.board.map.land, harvester.from, harvester.goal);
            harvester.at = pace.position(route, tick - harvester.since);
        }
    }

    /// Accounts for the part of a wait or a harvest that came before `tick`. Any event is reported in `report_tick`.
    #[inline(always)]
    pub(super) fn cut_short(&mut self, harvester: &mut Harvester, tick: Tick, report_tick: Tick) {
        match harvester.task {
            Task::WaitingForOre | Task::WaitingForDepot => {
                self.base_of(harvester).ledger.idle_ticks += tick - harvester.since;
            }
            Task::QueueingAtTile | Task::QueueingAtDepot(_) if !R::BASIC => {
                self.base_of(harvester).ledger.queue_ticks += tick - 1 - harvester.since;
            }
            Task::Harvesting(set_aside) if !R::BASIC => {
                // It keeps the goes that it has finished. They are all whole, as only the last can be smaller.
                let rules = self.own_rules;
                let value = (tick - 1 - harvester.since) / rules.harvest_ticks * rules.harvest_amount.unwrap_or(0);
                self.stock.put_back(harvester.tile, set_aside - value);
                self.stock.remove(self.board.map, self.mines, harvester.tile, value);
                harvester.cargo += value;
                if value > 0 {
                    let (tile, cargo) = (self.original(harvester.goal), harvester.cargo);
                    self.tell(report_tick, harvester, What::Harvests { tile, value, cargo });
                }
            }
            _ => {}
        }
    }
}
