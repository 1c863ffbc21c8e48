//! The board as an animation: convoys on their routes, and the stocks that they fill and empty.

use std::collections::BTreeMap;

use super::board::Convoy;
use super::event::{Event, Whereabouts};
use super::goods::EPSILON;
use super::picture::{BoardLayout, MOST_COLOURED};
use crate::model::picture::{Colour, Mark};
use crate::model::replay::{Animation, Counter};

/// With more stocks than this, none of them gets a counter.
const MOST_STOCK_COUNTERS: usize = 12;
/// Gathering is shown in about this many instalments over a match.
const INSTALMENTS: f64 = 300.0;

/// By territory and resource, the times at which a stock changed, and by how much.
pub(crate) type StockChanges = BTreeMap<(usize, usize), Vec<(f64, f64)>>;

impl Convoy {
    /// An animation of these events. `outside` is what another model has brought to the stocks or taken from them.
    pub(crate) fn animate(
        &self,
        layout: &BoardLayout,
        events: &[(f64, Event)],
        duration_s: f64,
        outside: StockChanges,
    ) -> Animation {
        let mut animation = Animation::over(layout.empty_board("Convoys"), duration_s);
        self.add_convoys(&mut animation, layout, events);
        let flash_s = animation.flash_s();
        let ambushes = events.iter().filter_map(|&(time_s, event)| match event {
            Event::Ambush { leg, .. } => Some(Mark::Cross(layout.ambush_spot(leg)).during(time_s, time_s + flash_s)),
            _ => None,
        });
        animation.add("ambush", Colour::Vermilion, ambushes);

        let delivered = events.iter().map(|(time_s, event)| (*time_s, event.delivered()));
        animation.counters.push(Counter::summing("delivered", delivered));
        if self.ambush_chances.iter().any(|&chance| chance > 0.0) {
            let lost = |event: &Event| if let Event::Ambush { amount, .. } = *event { amount } else { 0.0 };
            let losses = events.iter().map(|(time_s, event)| (*time_s, lost(event)));
            animation.counters.push(Counter::summing("lost", losses));
        }
        let stocks = self.stock_changes(events, duration_s, outside);
        if stocks.len() <= MOST_STOCK_COUNTERS {
            animation.counters.extend(stocks.into_iter().map(|((territory, resource), changes)| {
                let label = format!("{} at {}", &self.names.resources[resource], &self.names.territories[territory]);
                Counter::summing(label, changes)
            }));
        }
        animation
    }

    /// A layer for each convoy, which is a square while it carries a load and a dot while it does not.
    fn add_convoys(&self, animation: &mut Animation, layout: &BoardLayout, events: &[(f64, Event)]) {
        let mut legs_by_convoy: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (_, event) in events {
            if let Event::Depart { convoy, leg, load } = *event {
                legs_by_convoy.entry(convoy).or_default().push((leg, load));
            }
        }
        let are_coloured = legs_by_convoy.len() <= MOST_COLOURED;
        let mut uncoloured = Vec::new();
        let mut loads = Vec::new();
        for (nth, (convoy, legs)) in legs_by_convoy.into_iter().enumerate() {
            let lane = if are_coloured { BoardLayout::lane(nth) } else { 0.0 };
            let mut marks = Vec::new();
            for (leg, load) in legs {
                let [start_s, end_s] = [leg.start_s, leg.end_s].map(f64::from);
                let path = vec![(start_s, layout.along(leg, 0.0, lane)), (end_s, layout.along(leg, 1.0, lane))];
                let travelling = |mark: Mark| mark.during(start_s, end_s).along(path.clone());
                let is_loaded = load > EPSILON;
                marks.push(travelling(if is_loaded { Mark::Square([0.0; 2]) } else { Mark::Dot([0.0; 2]) }));
                if is_loaded && are_coloured {
                    loads.push(travelling(Mark::Label([0.0; 2], format!("{load:.0}"))));
                }
            }
            if are_coloured {
                animation.add(self.convoy_name(convoy) + &self.describe_via(convoy), Colour::nth(nth), marks);
            } else {
                uncoloured.extend(marks);
            }
        }
        animation.add("convoy", Colour::Blue, uncoloured);
        animation.add("", Colour::Black, loads);
    }

    /// Adds to `stocks` the starting stocks, and every change that these events make to them.
    fn stock_changes(&self, events: &[(f64, Event)], duration_s: f64, mut stocks: StockChanges) -> StockChanges {
        let mut change = |territory, resource, time_s, amount| {
            stocks.entry((territory, resource)).or_default().push((time_s, amount));
        };
        for (index, territory) in self.territories.iter().enumerate() {
            territory.stock.iter().for_each(|(resource, amount)| change(index, resource, 0.0, amount));
        }
        // By territory and deposit, the time up to which gathering has been shown.
        let mut paid_until: BTreeMap<(usize, usize), f64> = BTreeMap::new();
        // Where each single unit last gathered.
        let mut workplaces = vec![0; self.units.len()];
        for &(time_s, event) in events {
            match event {
                Event::Load { territory, resource, amount, .. } => change(territory, resource, time_s, -amount),
                Event::Unload { territory, resource, amount, .. } => change(territory, resource, time_s, amount),
                Event::Unit { unit, is: Whereabouts::Gathering { territory, deposit, .. } } => {
                    workplaces[unit] = territory;
                    paid_until.insert((territory, deposit), time_s);
                }
                Event::Unassign { unit, deposit, amount } => {
                    change(workplaces[unit], self.deposits[deposit].resource, time_s, amount);
                }
                // One event reports a run of ticks, so its amount is spread back over them.
                Event::Gather { territory, deposit, amount, until_s, .. } => {
                    let until_s = f64::from(until_s);
                    let span_s = until_s - paid_until.insert((territory, deposit), until_s).unwrap_or(0.0);
                    let instalment_s = f64::from(self.tick_s).max(duration_s / INSTALMENTS);
                    let count = (span_s / instalment_s).round().max(1.0);
                    for earlier in 0..count as u32 {
                        let paid_s = until_s - span_s * f64::from(earlier) / count;
                        change(territory, self.deposits[deposit].resource, paid_s, amount / count);
                    }
                }
                _ => {}
            }
        }
        stocks
    }
}
