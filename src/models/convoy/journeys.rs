//! Checks that every journey on a board can be made, and that a match has a bounded amount of work in it.

use super::board::{Action, Convoy, Duty, Plan, Territory};
use super::names::Checker;
use super::network::leg_s;
use crate::params::{Mistake, Mistakes};

/// Destinations × (territories + routes): the size of the search for shortest chains.
const MOST_SEARCH: usize = 50_000_000;
/// See [`steps`].
const MOST_STEPS: f64 = 1e9;

/// For each territory, whether a convoy may head for it.
pub(super) fn destinations(territories: &[Territory], convoys: &[Plan], routes: usize) -> Result<Vec<bool>, Mistake> {
    let mut wanted: Vec<bool> = territories.iter().map(|territory| territory.starts_line).collect();
    convoys.iter().for_each(|convoy| wanted[convoy.to] = true);
    let (count, size) = (wanted.iter().filter(|&&wanted| wanted).count(), territories.len() + routes);
    if count * size > MOST_SEARCH {
        let most = MOST_SEARCH / size;
        let message = format!("convoys head for {count} territories, over the limit of {most} on a board of this size");
        return Err(Mistake::new("territories", message));
    }
    Ok(wanted)
}

pub(super) fn check(board: &Convoy) -> Result<(), Mistakes> {
    let mut check = Checker::default();
    let name = |territory| &board.names.territories[territory];
    for (convoy, &Plan { to, ref duty, .. }) in board.convoys.iter().enumerate() {
        let cut_off = |from: usize| from != to && board.network.next_route(from, to).is_none();
        let mut refuse = |from, path: std::fmt::Arguments| {
            check.refuse(path, format_args!("no chain of routes leads from `{}` to `{}`", name(from), name(to)));
        };
        match duty {
            &Duty::Shuttle { from, .. } if cut_off(from) => {
                refuse(from, format_args!("lines.{}.to", &board.names.lines[convoy]))
            }
            Duty::Shuttle { .. } => {}
            // Routes run both ways, so wherever a unit has been sent since, it can reach what it could at first.
            Duty::Errand { order, units, .. } => {
                if let Some(from) = units.iter().map(|&unit| board.units[unit].starts_at).find(|&from| cut_off(from)) {
                    refuse(from, format_args!("orders.{order}.send.to"));
                }
            }
        }
    }
    check.stop_if_any()?;
    let steps = steps(board);
    if steps > MOST_STEPS {
        let message = format!(
            "the lines could take {steps:.0} steps in a match, over the limit of {MOST_STEPS}; \
             shorten the match, or use fewer lines or longer routes"
        );
        return Err(Mistake::new("lines", message).into());
    }
    Ok(())
}

/// The work of lines that never wait: on each round trip, a step for each leg and resource, and for each line,
/// crew and unit that the line's territory may have to go through.
fn steps(board: &Convoy) -> f64 {
    let lines = board.convoys.iter().filter_map(|plan| match plan.duty {
        Duty::Shuttle { from, .. } if plan.fleet.has_units() => Some((from, plan)),
        _ => None,
    });
    let assignments = board.orders.iter().filter(|order| matches!(order.action, Action::Assign { .. })).count();
    let everywhere = board.names.resources.len() + assignments.min(board.units.len()).min(board.deposits.len());
    let mut per_trip = vec![everywhere; board.territories.len()];
    let busy = lines.clone().map(|(from, _)| from).chain(board.crews.iter().map(|crew| crew.territory));
    busy.for_each(|territory| per_trip[territory] += 1);
    let steps = lines.map(|(from, plan)| {
        let times = board.network.chain(from, plan.to).map(|road| leg_s(road.distance, plan.fleet.speed, 1.0));
        let (legs, one_way_s) = times.fold((0, 0.0), |(legs, sum_s), time_s| (legs + 1, sum_s + f64::from(time_s)));
        f64::from(board.end_s) / (2.0 * one_way_s) * (2 * legs + per_trip[from]) as f64
    });
    steps.sum()
}
