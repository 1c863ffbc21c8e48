//! Checks that every journey on a board can be made, and that a match has a bounded amount of work in it.

use std::fmt::Arguments;

use super::board::{Action, Convoy, ConvoyKind, ConvoyPlan, Territory};
use super::names::MistakeCollector;
use super::network::leg_s;
use crate::params::{Mistake, Mistakes};

/// Destinations × (territories + routes): the size of the search for shortest chains.
const MOST_SEARCH_STEPS: usize = 50_000_000;
/// The most work in a match, as [`steps`] counts it.
const MOST_STEPS: f64 = 1e9;

/// For each territory, whether a convoy may head for it. It fails if routing to them all would take too long.
pub(super) fn destinations(
    territories: &[Territory],
    convoys: &[ConvoyPlan],
    routes: usize,
) -> Result<Vec<bool>, Mistake> {
    let mut wanted: Vec<bool> = territories.iter().map(|territory| territory.starts_line).collect();
    for &stop in convoys.iter().flat_map(|convoy| convoy.via.iter().chain([&convoy.to])) {
        wanted[stop] = true;
    }
    let (count, size) = (wanted.iter().filter(|&&wanted| wanted).count(), territories.len() + routes);
    if count * size > MOST_SEARCH_STEPS {
        let most = MOST_SEARCH_STEPS / size;
        let message = format!("convoys head for {count} territories, over the limit of {most} on a board of this size");
        return Err(Mistake::new("territories", message));
    }
    Ok(wanted)
}

/// Refuses a board with a journey that cannot be made, or with too much work in a match.
pub(super) fn check(board: &Convoy) -> Result<(), Mistakes> {
    let mut check = MistakeCollector::default();
    (0..board.convoys.len()).for_each(|convoy| check_reach(board, convoy, &mut check));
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

/// Refuses a convoy whose start, waypoints and destination are not all joined by routes.
fn check_reach(board: &Convoy, convoy: usize, check: &mut MistakeCollector) {
    let ConvoyPlan { to, via, kind, .. } = &board.convoys[convoy];
    let is_cut_off = |from: usize| from != *to && board.network.next_route(from, *to).is_none();
    let mut refuse = |from: usize, key: Arguments| {
        let path = match kind {
            ConvoyKind::Line { .. } => format!("lines.{}", &board.names.lines[convoy]),
            ConvoyKind::Sent { order, .. } => format!("orders.{order}.send"),
        };
        let [from, to] = [from, *to].map(|territory| &board.names.territories[territory]);
        check.refuse(format_args!("{path}.{key}"), format_args!("no chain of routes leads from `{from}` to `{to}`"));
    };
    let cut_off_start = match kind {
        ConvoyKind::Line { from, .. } => Some(*from).filter(|&from| is_cut_off(from)),
        // Routes run both ways, so wherever a unit has been sent since, it can reach what it could at first.
        ConvoyKind::Sent { units, .. } => {
            units.iter().map(|&unit| board.units[unit].starts_at).find(|&from| is_cut_off(from))
        }
    };
    if let Some(from) = cut_off_start {
        refuse(from, format_args!("to"));
    } else if let Some(index) = via.iter().position(|&waypoint| is_cut_off(waypoint)) {
        refuse(via[index], format_args!("via.{}", index + 1));
    }
}

/// An upper bound on a match's work, which assumes that no line ever waits. A round trip costs a step for each leg and
/// each resource, and one for each line, crew and unit that loading in its territory may have to look at.
fn steps(board: &Convoy) -> f64 {
    let lines = board.convoys.iter().filter_map(|plan| match plan.kind {
        ConvoyKind::Line { from, .. } if plan.fleet.has_units() => Some((from, plan)),
        _ => None,
    });
    let assignments = board.orders.iter().filter(|order| matches!(order.action, Action::Assign { .. })).count();
    let steps_in_any_territory =
        board.names.resources.len() + assignments.min(board.units.len()).min(board.deposits.len());
    let mut loading_steps = vec![steps_in_any_territory; board.territories.len()];
    let busy = lines.clone().map(|(from, _)| from).chain(board.crews.iter().map(|crew| crew.territory));
    busy.for_each(|territory| loading_steps[territory] += 1);
    let steps = lines.map(|(from, plan)| {
        let stops = || plan.via.iter().copied();
        let stages = [from].into_iter().chain(stops()).zip(stops().chain([plan.to]));
        let times = stages
            .flat_map(|(start, end)| board.network.chain(start, end))
            .map(|road| leg_s(road.distance, plan.fleet.speed, 1.0));
        let (legs, one_way_s) = times.fold((0, 0.0), |(legs, sum_s), time_s| (legs + 1, sum_s + f64::from(time_s)));
        f64::from(board.end_s) / (2.0 * one_way_s) * (2 * legs + loading_steps[from]) as f64
    });
    steps.sum()
}
