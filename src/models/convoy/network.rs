//! The shortest chains of routes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;
use std::sync::Arc;

use super::goods::EPSILON;
use super::params::MOST_ROUTES;

const NO_ROUTE: u16 = u16::MAX;
const _: () = assert!(MOST_ROUTES < NO_ROUTE as usize);

/// A route's geometry.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Road {
    pub ends: [usize; 2],
    pub distance: f64,
}

impl Road {
    /// The far end, seen from the end `from`.
    pub fn beyond(&self, from: usize) -> usize {
        self.ends[0] ^ self.ends[1] ^ from
    }
}

/// The routes, and a signpost in every territory to each place that a convoy may head for.
#[derive(Debug)]
pub(super) struct Network {
    pub roads: Vec<Road>,
    /// For each territory, whether a convoy may head for it.
    destinations: Vec<bool>,
    /// By destination and then by territory, the route to take next.
    signposts: Vec<Box<[u16]>>,
}

impl Network {
    /// The network of these roads, which is `last` again unless a sweep has changed the map.
    pub fn reusing(last: &mut Option<Arc<Self>>, roads: Vec<Road>, destinations: Vec<bool>) -> Arc<Self> {
        last.take_if(|last| last.roads != roads || last.destinations != destinations);
        Arc::clone(last.get_or_insert_with(|| {
            let exits = exits(&roads, destinations.len());
            let survey = |(to, &wanted)| if wanted { signposts_to(to, &roads, &exits) } else { Box::default() };
            Arc::new(Self { signposts: destinations.iter().enumerate().map(survey).collect(), roads, destinations })
        }))
    }

    /// The first route from `from` to the destination `to`; none if it is there already or cannot get there.
    #[inline]
    pub fn next_route(&self, from: usize, to: usize) -> Option<usize> {
        let route = self.signposts[to][from];
        (route != NO_ROUTE).then_some(route.into())
    }

    /// The roads from `from` to the destination `to`, in order.
    pub fn chain(&self, from: usize, to: usize) -> impl Iterator<Item = &Road> {
        let leg = move |at| self.next_route(at, to).map(|route| (at, &self.roads[route]));
        successors(leg(from), move |&(at, road)| leg(road.beyond(at))).map(|(_, road)| road)
    }
}

/// For each territory, its routes in name order, each with the territory at its far end.
pub(super) fn exits(roads: &[Road], territories: usize) -> Vec<Vec<(usize, usize)>> {
    let mut exits = vec![Vec::new(); territories];
    for (route, road) in roads.iter().enumerate() {
        road.ends.iter().for_each(|&end| exits[end].push((route, road.beyond(end))));
    }
    exits
}

/// Dijkstra's search outwards from `to`.
fn signposts_to(to: usize, roads: &[Road], exits: &[Vec<(usize, usize)>]) -> Box<[u16]> {
    let mut signposts = vec![NO_ROUTE; exits.len()];
    let mut distances = vec![f64::INFINITY; exits.len()];
    let mut settled = vec![false; exits.len()];
    distances[to] = 0.0;
    // Distances are never negative, so their bits sort as they do.
    let mut frontier = BinaryHeap::from([Reverse((0, to))]);
    while let Some(Reverse((_, here))) = frontier.pop() {
        if std::mem::replace(&mut settled[here], true) {
            continue;
        }
        for &(route, there) in &exits[here] {
            let length = roads[route].distance;
            if settled[there] {
                // Tie-break: of the routes that start a shortest chain, the first by name. Pointing only at
                // settled territories rules out a loop of routes of no length.
                if signposts[here] == NO_ROUTE && distances[there] + length <= distances[here] + EPSILON {
                    signposts[here] = route as u16;
                }
            } else if distances[here] + length < distances[there] {
                distances[there] = distances[here] + length;
                frontier.push(Reverse((distances[there].to_bits(), there)));
            }
        }
    }
    signposts.into()
}

/// How long a leg takes: to the nearest second, halves up, and at least 1.
#[inline]
pub(super) fn leg_s(distance: f64, speed: f64, jitter: f64) -> u32 {
    ((distance * 3600.0 / speed * jitter + (0.5 + EPSILON)) as u32).max(1)
}
