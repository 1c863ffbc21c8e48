//! From parameters to a board: every name is looked up, and whatever would be wrong on every seed is refused.

use std::fmt::Arguments;
use std::sync::Arc;

use super::board::{
    Action, BoardNames, Convoy, ConvoyKind, ConvoyPlan, Deposit, Fleet, Gatherer, Order, Territory, Unit,
};
use super::feasibility;
use super::goods::{EPSILON, Goods};
use super::names::{MistakeCollector, Names};
use super::network::{Network, Road};
use super::params::{self, MOST_EACH, MOST_RESOURCES, Mix, Params, UnitType};
use crate::model::Stream;
use crate::params::{Either, Mistakes, Name, Named};

/// Checks `params`. `outside` is a resource that will be brought in from beyond the board.
pub(super) fn resolve(
    params: &Params,
    outside: Option<&Name>,
    last_network: &mut Option<Arc<Network>>,
) -> Result<Convoy, Mistakes> {
    let names = board_names(params, outside);
    let unit_types = params.unit_types.values().collect();
    let mut resolver = Resolver { params, names: &names, unit_types, check: MistakeCollector::default() };

    resolver.check_counts();
    resolver.check_gather_rates();
    let deposits = resolver.deposits();
    let mut territories = resolver.territories();
    let roads = resolver.roads();
    let units = resolver.units();
    let mut convoys = resolver.lines();
    // Crews and orders look into the lists above, which have gaps wherever there was a mistake.
    resolver.check.stop_if_any()?;
    let fleet_cost = convoys.iter().fold(0.0, |cost, line| cost + line.fleet.cost);
    for line in &convoys {
        if let ConvoyKind::Line { from, .. } = line.kind {
            territories[from].starts_line = true;
        }
    }
    let crews = resolver.crews(&territories, &deposits);
    let orders = resolver.orders(&units, &deposits, &mut convoys);
    resolver.check.stop_if_any()?;

    let destinations = feasibility::destinations(&territories, &convoys, roads.len())?;
    let ambush_chances: Vec<f64> = params.routes.values().map(|route| route.ambush_chance).collect();
    let board = Convoy {
        minutes: params.minutes,
        end_s: (params.minutes * 60.0).round() as u32,
        tick_s: params.tick_s,
        travel_jitter: params.travel_jitter,
        yield_jitter: params.yield_jitter,
        network: Network::cached(last_network, roads, &ambush_chances, destinations),
        ambush_chances,
        supplied: outside.and_then(|resource| names.resources.position(resource)),
        names,
        territories,
        deposits,
        crews,
        units,
        convoys,
        orders,
        fleet_cost,
    };
    feasibility::check(&board)?;
    Ok(board)
}

fn board_names(params: &Params, outside: Option<&Name>) -> BoardNames {
    let deposits = || params.zones.values().flat_map(|zone| zone.iter());
    let stocked = params.territories.values().flat_map(|territory| territory.stock.keys());
    BoardNames {
        territories: Names::new("territory", params.territories.keys()),
        routes: Names::new("route", params.routes.keys()),
        zones: Names::new("zone", params.zones.keys()),
        deposits: Names::new("deposit", deposits().map(|(name, _)| name)),
        resources: Names::new("resource", deposits().map(|(_, at)| &*at.resource).chain(stocked).chain(outside)),
        crews: Names::new("crew", params.crews.keys()),
        lines: Names::new("line", params.lines.keys()),
        units: Names::new("unit", params.units.keys()),
        unit_types: Names::new("unit type", params.unit_types.keys()),
    }
}

/// A salt that depends on a line's or deposit's name and not its index, so that adding another leaves its draws alone.
fn salt(name: &str) -> u64 {
    Stream::new(0, name).bits()
}

/// Builds each list of the board. An item that has a mistake is left out of its list.
struct Resolver<'a> {
    params: &'a Params,
    names: &'a BoardNames,
    unit_types: Vec<&'a UnitType>,
    check: MistakeCollector,
}

impl Resolver<'_> {
    fn territory(&mut self, name: &str, path: Arguments) -> Option<usize> {
        self.check.find(&self.names.territories, name, path)
    }

    fn waypoints(&mut self, via: Option<&[Name]>, path: Arguments) -> Vec<usize> {
        let listed = via.unwrap_or_default().iter().zip(1..);
        listed.filter_map(|(name, nth)| self.territory(name, format_args!("{path}.via.{nth}"))).collect()
    }

    fn goods(&mut self, amounts: &Named<f64>, path: Arguments) -> Goods {
        let mut goods = Goods::default();
        for (name, &amount) in amounts.iter() {
            if let Some(resource) = self.check.find(&self.names.resources, name, format_args!("{path}.{name}")) {
                goods.add(resource, amount);
            }
        }
        goods
    }

    /// The types that a mix has units of, each with its count.
    fn mix(&mut self, mix: &Mix, path: Arguments) -> Vec<(usize, u32)> {
        let counted = mix.iter().filter_map(|(name, &count)| {
            Some((self.check.find(&self.names.unit_types, name, format_args!("{path}.{name}"))?, count))
        });
        counted.filter(|&(_, count)| count > 0).collect()
    }

    fn fleet(&self, members: impl IntoIterator<Item = (usize, u32)>) -> Fleet {
        members.into_iter().fold(Fleet::EMPTY, |fleet, (unit_type, count)| {
            let unit = self.unit_types[unit_type];
            Fleet {
                speed: fleet.speed.min(*unit.speed),
                capacity: fleet.capacity + *unit.capacity * f64::from(count),
                cost: fleet.cost + unit.cost * f64::from(count),
            }
        })
    }

    fn gather_per_minute(&self, unit_type: usize, deposit: &Deposit) -> f64 {
        match &self.unit_types[unit_type].gather {
            Either::Plain(rate) => *rate,
            Either::Table(rates) => rates.get(&self.names.resources[deposit.resource]).copied().unwrap_or(0.0),
        }
    }

    /// Checks the limits that apply across all zones together.
    fn check_counts(&mut self) {
        let limits =
            [("deposits", &self.names.deposits, MOST_EACH), ("resources", &self.names.resources, MOST_RESOURCES)];
        for (things, names, most) in limits.into_iter().filter(|(_, names, most)| names.len() > *most) {
            let message = format_args!("the board has {} {things}, over the limit of {most}", names.len());
            self.check.refuse(format_args!("zones"), message);
        }
    }

    /// Checks that each resource in a `gather` table exists.
    fn check_gather_rates(&mut self) {
        for (name, unit_type) in self.params.unit_types.iter() {
            if let Either::Table(rates) = &unit_type.gather {
                self.goods(rates, format_args!("unit_types.{name}.gather"));
            }
        }
    }

    fn deposits(&mut self) -> Vec<Deposit> {
        let zones = self.params.zones.values().enumerate();
        let mut written: Vec<_> = zones.flat_map(|(zone, all)| all.iter().map(move |one| (zone, one))).collect();
        written.sort_by_key(|&(_, (name, _))| name);
        for &[(first, (earlier, _)), (zone, (name, _))] in written.array_windows() {
            if name == earlier {
                let message = format_args!("zone `{}` has a deposit `{name}` already", &self.names.zones[first]);
                self.check.refuse(format_args!("zones.{}.{name}", &self.names.zones[zone]), message);
            }
        }
        let deposits = written.into_iter().filter_map(|(zone, (name, deposit))| {
            let resource = self.names.resources.position(&deposit.resource)?;
            Some(Deposit { zone, resource, amount: deposit.amount.unwrap_or(f64::INFINITY), salt: salt(name) })
        });
        deposits.collect()
    }

    fn territories(&mut self) -> Vec<Territory> {
        let territories = self.params.territories.iter().map(|(name, written)| Territory {
            zones: self.check.find_each(&self.names.zones, &written.zones, format_args!("territories.{name}.zones")),
            stock: self.goods(&written.stock, format_args!("territories.{name}.stock")),
            starts_line: false,
        });
        territories.collect()
    }

    fn roads(&mut self) -> Vec<Road> {
        let roads = self.params.routes.iter().filter_map(|(name, route)| {
            let path = format_args!("routes.{name}.between");
            let ends = self.check.find_each(&self.names.territories, &*route.between, path);
            Some(Road { ends: ends.try_into().ok()?, distance: *route.distance })
        });
        roads.collect()
    }

    fn units(&mut self) -> Vec<Unit> {
        let units = self.params.units.iter().filter_map(|(name, unit)| {
            let unit_type = self.check.find(&self.names.unit_types, &unit.r#type, format_args!("units.{name}.type"));
            let starts_at = self.territory(&unit.at, format_args!("units.{name}.at"));
            Some(Unit { unit_type: unit_type?, starts_at: starts_at? })
        });
        units.collect()
    }

    fn lines(&mut self) -> Vec<ConvoyPlan> {
        let lines = self.params.lines.iter().filter_map(|(name, line)| {
            let from = self.territory(&line.from, format_args!("lines.{name}.from"));
            let to = self.territory(&line.to, format_args!("lines.{name}.to"));
            let via = self.waypoints(line.via.as_deref(), format_args!("lines.{name}"));
            let mix = self.mix(&line.mix, format_args!("lines.{name}.mix"));
            let from = from?;
            let to = to?;
            let fleet = self.fleet(mix);
            if from == to {
                let message = format_args!("the line starts at `{}` too; it must end somewhere else", *line.to);
                self.check.refuse(format_args!("lines.{name}.to"), message);
            }
            // Even with `depart_at = 0`, a line never leaves empty.
            let min_stock = (line.depart_at * fleet.capacity - EPSILON).max(EPSILON.next_up());
            Some(ConvoyPlan { to, via, fleet, salt: salt(name), kind: ConvoyKind::Line { from, min_stock } })
        });
        lines.collect()
    }

    fn crews(&mut self, territories: &[Territory], deposits: &[Deposit]) -> Vec<Gatherer> {
        let crews = self.params.crews.iter().filter_map(|(name, crew)| {
            let path = format_args!("crews.{name}.deposit");
            let territory = self.territory(&crew.at, format_args!("crews.{name}.at"));
            let deposit = self.check.find(&self.names.deposits, &crew.deposit, path);
            let mix = self.mix(&crew.mix, format_args!("crews.{name}.mix"));
            let territory = territory?;
            let deposit = deposit?;
            if !territories[territory].reaches(&deposits[deposit]) {
                let (at, deposit, zone) = (&*crew.at, &*crew.deposit, &self.names.zones[deposits[deposit].zone]);
                let message = format_args!("`{deposit}` is out of reach: its zone `{zone}` is not a zone of `{at}`");
                self.check.refuse(path, message);
            }
            let per_minute = mix.into_iter().fold(0.0, |sum, (unit_type, count)| {
                sum + self.gather_per_minute(unit_type, &deposits[deposit]) * f64::from(count)
            });
            Some(Gatherer { territory, deposit, per_minute })
        });
        crews.collect()
    }

    /// The orders by time. Each `send` adds its convoy to `convoys`.
    fn orders(&mut self, units: &[Unit], deposits: &[Deposit], convoys: &mut Vec<ConvoyPlan>) -> Vec<Order> {
        let names = self.names;
        let orders = self.params.orders.iter().zip(1..).filter_map(|(order, nth)| {
            let action = match (&order.assign, &order.unassign, &order.send) {
                (Some(params::Assign { unit, deposit }), None, None) => {
                    let path = format_args!("orders.{nth}.assign");
                    let unit = self.check.find(&names.units, unit, format_args!("{path}.unit"));
                    let deposit = self.check.find(&names.deposits, deposit, format_args!("{path}.deposit"));
                    let unit = unit?;
                    let deposit = deposit?;
                    let per_minute = self.gather_per_minute(units[unit].unit_type, &deposits[deposit]);
                    Action::Assign { unit, deposit, per_minute }
                }
                (None, Some(params::Unassign { unit }), None) => {
                    let path = format_args!("orders.{nth}.unassign.unit");
                    Action::Unassign { unit: self.check.find(&names.units, unit, path)? }
                }
                (None, None, Some(send)) => {
                    convoys.push(self.sent_convoy(send, nth, units)?);
                    Action::Send { convoy: convoys.len() - 1 }
                }
                _ => {
                    let message = format_args!("an order needs exactly one of `assign`, `unassign` and `send`");
                    self.check.refuse(format_args!("orders.{nth}"), message);
                    return None;
                }
            };
            Some(Order { at_s: *order.at_s, nth, action })
        });
        let mut orders: Vec<_> = orders.collect();
        // The sort is stable, so orders of the same second stay as written.
        orders.sort_by_key(|order| order.at_s);
        orders
    }

    fn sent_convoy(&mut self, send: &params::Dispatch, order: usize, all_units: &[Unit]) -> Option<ConvoyPlan> {
        let path = format_args!("orders.{order}.send");
        let units = self.check.find_each(&self.names.units, &send.units, format_args!("{path}.units"));
        let load = self.goods(&send.load, format_args!("{path}.load"));
        let fleet = self.fleet(units.iter().map(|&unit| (all_units[unit].unit_type, 1)));
        if send.units.is_empty() {
            self.check.refuse(format_args!("{path}.units"), format_args!("a convoy needs at least one unit"));
        } else if units.len() == send.units.len() && load.total() > fleet.capacity + EPSILON {
            let message =
                format_args!("a load of {} is above the convoy's capacity of {}", load.total(), fleet.capacity);
            self.check.refuse(format_args!("{path}.load"), message);
        }
        let via = self.waypoints(send.via.as_deref(), path);
        let to = self.territory(&send.to, format_args!("{path}.to"))?;
        Some(ConvoyPlan { to, via, fleet, salt: order as u64, kind: ConvoyKind::Sent { order, units, load } })
    }
}
