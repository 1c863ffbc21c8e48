//! Scripted orders to single units. One that is refused changes nothing.

use super::ConvoyMatch;
use crate::model::Observer;
use crate::models::convoy::board::{Action, ConvoyKind, Gatherer};
use crate::models::convoy::event::{Event, Refusal, Whereabouts};
use crate::models::convoy::goods::EPSILON;

type OrderResult<T = ()> = Result<T, Refusal>;

impl ConvoyMatch<'_> {
    pub(super) fn give_order(&mut self, observer: &mut impl Observer<Event>) {
        let order = self.board.orders[self.orders_given];
        self.orders_given += 1;
        self.schedule_next_order();
        let outcome = match order.action {
            Action::Assign { unit, deposit, per_minute } => self.assign(unit, deposit, per_minute, observer),
            Action::Unassign { unit } => self.unassign(unit, observer),
            Action::Send { convoy } => self.send(convoy, observer),
        };
        if let Err(why) = outcome {
            self.metrics.refused_orders += 1;
            self.report(observer, Event::Refused { order: order.nth, why });
        }
    }

    pub(super) fn set_whereabouts(&mut self, unit: usize, is: Whereabouts, observer: &mut impl Observer<Event>) {
        self.state.units[unit] = is;
        self.report(observer, Event::Unit { unit, is });
    }

    /// The territory in which a unit waits.
    fn waiting_in(&self, unit: usize) -> OrderResult<usize> {
        match self.state.units[unit] {
            Whereabouts::Waiting { territory } => Ok(territory),
            is => Err(Refusal::Busy { unit, is }),
        }
    }

    fn assign(
        &mut self,
        unit: usize,
        deposit: usize,
        per_minute: f64,
        observer: &mut impl Observer<Event>,
    ) -> OrderResult {
        let territory = self.waiting_in(unit)?;
        if !self.board.territories[territory].reaches(&self.board.deposits[deposit]) {
            return Err(Refusal::OutOfReach { unit, territory, deposit });
        }
        self.pay_ticks(territory, self.now_s, observer);
        self.start_gatherer(Gatherer { territory, deposit, per_minute });
        self.set_whereabouts(
            unit,
            Whereabouts::Gathering { territory, deposit, per_minute, since_s: self.now_s },
            observer,
        );
        Ok(())
    }

    fn unassign(&mut self, unit: usize, observer: &mut impl Observer<Event>) -> OrderResult {
        let is = self.state.units[unit];
        let Whereabouts::Gathering { territory, deposit, per_minute, since_s } = is else {
            return Err(Refusal::NotGathering { unit, is });
        };
        self.pay_ticks(territory, self.now_s, observer);
        let amount = self.stop_gatherer(Gatherer { territory, deposit, per_minute }, since_s);
        self.report(observer, Event::Unassign { unit, deposit, amount });
        self.set_whereabouts(unit, Whereabouts::Waiting { territory }, observer);
        Ok(())
    }

    fn send(&mut self, convoy: usize, observer: &mut impl Observer<Event>) -> OrderResult {
        let plan = &self.board.convoys[convoy];
        let ConvoyKind::Sent { units, load, .. } = &plan.kind else {
            unreachable!("a `send` order makes its own convoy")
        };
        let territory = self.waiting_in(units[0])?;
        for &unit in units {
            let at = self.waiting_in(unit)?;
            if at != territory {
                return Err(Refusal::Apart { unit, territory: at, others_at: territory });
            }
        }
        if territory == plan.to {
            return Err(Refusal::AlreadyThere { territory });
        }
        self.pay_ticks(territory, self.now_s, observer);
        for (resource, wanted) in load.iter() {
            let held = self.state.territories[territory].stock.amount(resource);
            if held < wanted - EPSILON {
                return Err(Refusal::StockShort { territory, resource, held, wanted });
            }
        }
        for (resource, wanted) in load.iter() {
            let amount = self.take_stock(territory, resource, wanted);
            self.state.loads[convoy].add(resource, amount);
        }
        units.iter().for_each(|&unit| self.set_whereabouts(unit, Whereabouts::Travelling { convoy }, observer));
        self.depart(convoy, territory, observer);
        Ok(())
    }
}
