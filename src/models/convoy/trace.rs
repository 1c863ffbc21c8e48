//! How the board's events read in a trace.

use super::board::{Convoy, ConvoyKind};
use super::event::{Event, Leg, Refusal, Whereabouts};
use crate::model::TraceRow;

/// Rounds a number for use in a sentence.
pub(super) fn to_three_decimals(number: f64) -> f64 {
    (number * 1e3).round() / 1e3
}

impl Convoy {
    pub(super) fn trace_row(&self, event: Event) -> TraceRow {
        let names = &self.names;
        let territories = &names.territories;
        let resources = &names.resources;
        let deposits = &names.deposits;
        let of_convoy = |event, convoy| TraceRow::new(event).subject(self.convoy_name(convoy));
        let goods = |territory, resource| format!("{} at {}", &resources[resource], &territories[territory]);
        let source =
            |deposit: usize| format!("{} from {}", &resources[self.deposits[deposit].resource], &deposits[deposit]);
        match event {
            Event::Unit { unit, is } => {
                TraceRow::new("unit").subject(&names.units[unit]).detail(self.describe_whereabouts(is))
            }
            Event::Crew { crew } => {
                let gatherer = self.crews[crew];
                let detail = format!("gathering {} for {}", source(gatherer.deposit), &territories[gatherer.territory]);
                TraceRow::new("crew").subject(&names.crews[crew]).detail(detail)
            }
            Event::Stock { territory, resource, amount } => {
                TraceRow::new("stock").subject(&territories[territory]).value(amount).detail(&resources[resource])
            }
            Event::Gather { territory, deposit, amount, until_s, ran_dry } => {
                let ending = if ran_dry { ", when it ran dry" } else { "" };
                let detail = format!("{} in the ticks up to {until_s} s{ending}", source(deposit));
                TraceRow::new("gather").subject(&territories[territory]).value(amount).detail(detail)
            }
            Event::Unassign { unit, deposit, amount } => {
                let detail = format!("{} since the last tick", source(deposit));
                TraceRow::new("unassign").subject(&names.units[unit]).value(amount).detail(detail)
            }
            Event::Load { convoy, territory, resource, amount } => {
                of_convoy("load", convoy).value(amount).detail(goods(territory, resource))
            }
            Event::Depart { convoy, leg, load } => {
                let detail = format!("{}, due at {} s", self.describe_leg(leg), leg.end_s);
                of_convoy("depart", convoy).value(load).detail(detail)
            }
            Event::Progress { convoy, leg, share } => {
                let distance = self.network.roads[leg.route].distance;
                let detail =
                    format!("{} of {distance} covered {}", to_three_decimals(share * distance), self.describe_leg(leg));
                of_convoy("progress", convoy).value(share * distance).detail(detail)
            }
            Event::Ambush { convoy, leg, amount } => {
                of_convoy("ambush", convoy).value(amount).detail(format!("load lost {}", self.describe_leg(leg)))
            }
            Event::Arrive { convoy, territory } => {
                let note = if self.convoys[convoy].via.contains(&territory) { ", a waypoint" } else { "" };
                of_convoy("arrive", convoy).detail(format!("at {}{note}", &territories[territory]))
            }
            Event::Unload { convoy, territory, resource, amount } => {
                of_convoy("unload", convoy).value(amount).detail(goods(territory, resource))
            }
            Event::Refused { order, why } => {
                TraceRow::new("refused").subject(format!("order {order}")).detail(self.describe_refusal(why))
            }
        }
    }

    pub(super) fn convoy_name(&self, convoy: usize) -> String {
        match &self.convoys[convoy].kind {
            ConvoyKind::Line { .. } => format!("line {}", &self.names.lines[convoy]),
            ConvoyKind::Sent { order, .. } => format!("convoy of order {order}"),
        }
    }

    /// Such as ` via T3, T4`, or nothing for a convoy with no waypoints.
    pub(super) fn describe_via(&self, convoy: usize) -> String {
        let names: Vec<&str> = self.convoys[convoy].via.iter().map(|&stop| &self.names.territories[stop]).collect();
        if names.is_empty() { String::new() } else { format!(" via {}", names.join(", ")) }
    }

    fn describe_leg(&self, leg: Leg) -> String {
        let territories = &self.names.territories;
        format!("on {} from {} to {}", &self.names.routes[leg.route], &territories[leg.from], &territories[leg.to])
    }

    fn describe_whereabouts(&self, is: Whereabouts) -> String {
        let territories = &self.names.territories;
        match is {
            Whereabouts::Waiting { territory } => format!("waiting in {}", &territories[territory]),
            Whereabouts::Gathering { territory, deposit, .. } => {
                format!("gathering at {} for {}", &self.names.deposits[deposit], &territories[territory])
            }
            Whereabouts::Travelling { convoy } => {
                format!("travelling to {} in the {}", &territories[self.convoys[convoy].to], self.convoy_name(convoy))
            }
        }
    }

    fn describe_refusal(&self, why: Refusal) -> String {
        let units = &self.names.units;
        let territories = &self.names.territories;
        match why {
            Refusal::Busy { unit, is } => format!("{} is busy: it is {}", &units[unit], self.describe_whereabouts(is)),
            Refusal::NotGathering { unit, is } => {
                format!("{} is not gathering: it is {}", &units[unit], self.describe_whereabouts(is))
            }
            Refusal::OutOfReach { unit, territory, deposit } => {
                let deposit = &self.names.deposits[deposit];
                format!("{deposit} is out of reach of {} in {}", &units[unit], &territories[territory])
            }
            Refusal::Apart { unit, territory, others_at } => {
                let here = &territories[territory];
                let there = &territories[others_at];
                format!("{} stands apart from the others: it is in {here}, not {there}", &units[unit])
            }
            Refusal::AlreadyThere { territory } => format!("the units are at {} already", &territories[territory]),
            Refusal::StockShort { territory, resource, held, wanted } => {
                let territory = &territories[territory];
                let resource = &self.names.resources[resource];
                format!(
                    "the stock is short: {territory} has {} {resource} of the {wanted} wanted",
                    to_three_decimals(held)
                )
            }
        }
    }
}
