//! Routing: the shortest chain of routes from any territory to each destination.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;
use std::sync::Arc;

use super::goods::EPSILON;
use super::params::MOST_ROUTES;

const NO_ROUTE: u16 = u16::MAX;
const _: () = assert!(MOST_ROUTES < NO_ROUTE as usize);

/// The part of a route that decides shortest paths: its two territories and its length. It has the route's index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Road {
    pub ends: [usize; 2],
    pub distance: f64,
}

impl Road {
    /// The end that is not `from`. The exclusive or cancels `from` without a branch.
    pub fn other_end(&self, from: usize) -> usize {
        self.ends[0] ^ self.ends[1] ^ from
    }
}

/// The routes, and a routing table for each place that a convoy may head for.
#[derive(Debug)]
pub(super) struct Network {
    pub roads: Vec<Road>,
    /// For each territory, whether a convoy may head for it.
    destinations: Vec<bool>,
    /// By destination and then by territory, the route to take next.
    next_routes: Vec<Box<[u16]>>,
    /// The routes' ambush chances, if they were needed to break a tie in length. Otherwise the tables hold for any.
    tie_breaking_chances: Option<Vec<f64>>,
}

impl Network {
    /// The network of these roads. `last` is a cache of one network, which is rebuilt only if the routing could differ.
    pub fn cached(
        last: &mut Option<Arc<Self>>,
        roads: Vec<Road>,
        ambush_chances: &[f64],
        destinations: Vec<bool>,
    ) -> Arc<Self> {
        last.take_if(|last| {
            last.roads != roads
                || last.destinations != destinations
                || last.tie_breaking_chances.as_ref().is_some_and(|chances| chances != ambush_chances)
        });
        Arc::clone(last.get_or_insert_with(|| Arc::new(Self::new(roads, ambush_chances, destinations))))
    }

    fn new(roads: Vec<Road>, ambush_chances: &[f64], destinations: Vec<bool>) -> Self {
        let exits = exits(&roads, destinations.len());
        let mut search = Search { roads: &roads, ambush_chances, exits: &exits, met_tie: false };
        let table = |(to, &is_wanted)| if is_wanted { search.next_routes_to(to) } else { Box::default() };
        let next_routes = destinations.iter().enumerate().map(table).collect();
        let tie_breaking_chances = search.met_tie.then(|| ambush_chances.to_vec());
        Self { roads, destinations, next_routes, tie_breaking_chances }
    }

    /// The first route from `from` to the destination `to`; none if it is there already or cannot get there.
    #[inline]
    pub fn next_route(&self, from: usize, to: usize) -> Option<usize> {
        let route = self.next_routes[to][from];
        (route != NO_ROUTE).then_some(route.into())
    }

    /// The roads from `from` to the destination `to`, in order.
    pub fn chain(&self, from: usize, to: usize) -> impl Iterator<Item = &Road> {
        let leg = move |at| self.next_route(at, to).map(|route| (at, &self.roads[route]));
        successors(leg(from), move |&(at, road)| leg(road.other_end(at))).map(|(_, road)| road)
    }
}

/// For each territory, its routes in name order, each with the territory at its far end.
pub(super) fn exits(roads: &[Road], territories: usize) -> Vec<Vec<(usize, usize)>> {
    let mut exits = vec![Vec::new(); territories];
    for (route, road) in roads.iter().enumerate() {
        road.ends.iter().for_each(|&end| exits[end].push((route, road.other_end(end))));
    }
    exits
}

/// Breaks ties between chains of equal length. The least wins, comparing the fields in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
struct TieBreak {
    /// The chance of losing a load anywhere on the chain.
    risk: f64,
    legs: u32,
    first_distance: f64,
}

/// Dijkstra's algorithm, run outwards from each destination.
struct Search<'a> {
    roads: &'a [Road],
    ambush_chances: &'a [f64],
    exits: &'a [Vec<(usize, usize)>],
    /// Whether any territory has had two shortest chains to choose from.
    met_tie: bool,
}

impl Search<'_> {
    /// For each territory, the first route of its best chain to `to`.
    fn next_routes_to(&mut self, to: usize) -> Box<[u16]> {
        let count = self.exits.len();
        let mut next_routes = vec![NO_ROUTE; count];
        let mut distances = vec![f64::INFINITY; count];
        let mut tie_breaks = vec![TieBreak::default(); count];
        let mut settled = vec![false; count];
        distances[to] = 0.0;
        // Distances are never negative, so their bits sort as they do.
        let mut frontier = BinaryHeap::from([Reverse((0, to))]);
        while let Some(Reverse((_, here))) = frontier.pop() {
            if std::mem::replace(&mut settled[here], true) {
                continue;
            }
            for &(route, there) in &self.exits[here] {
                let length = self.roads[route].distance;
                if !settled[there] {
                    if distances[here] + length < distances[there] {
                        distances[there] = distances[here] + length;
                        frontier.push(Reverse((distances[there].to_bits(), there)));
                    }
                } else if distances[there] + length <= distances[here] + EPSILON {
                    // This route starts a shortest chain from `here`. Choosing only among routes to settled territories
                    // rules out a loop of routes of no length.
                    let rest = tie_breaks[there];
                    let chance = self.ambush_chances[route];
                    let risk = chance + (1.0 - chance) * rest.risk;
                    let chain = TieBreak { risk, legs: rest.legs + 1, first_distance: length };
                    let is_first = next_routes[here] == NO_ROUTE;
                    self.met_tie |= !is_first;
                    if is_first || chain < tie_breaks[here] {
                        next_routes[here] = route as u16;
                        tie_breaks[here] = chain;
                    }
                }
            }
        }
        next_routes.into()
    }
}

/// How long a leg takes: to the nearest second, halves up, and at least 1.
#[inline]
pub(super) fn leg_s(distance: f64, speed: f64, jitter: f64) -> u32 {
    ((distance * 3600.0 / speed * jitter + (0.5 + EPSILON)) as u32).max(1)
}
