//! A picture of the board, with the routes that its convoys took and the stocks at the end.

use std::collections::BTreeMap;

use super::board::Convoy;
use super::event::{Event, Leg};
use super::layout;
use super::trace::to_three_decimals;
use crate::model::Picture;
use crate::model::picture::{Colour, Layer, Mark, Spot};

/// On a board with more territories or routes than this, their labels would hide it.
const MOST_LABELLED: usize = 30;
/// With more convoys than this, [`Colour::nth`] would repeat, so all are drawn in one colour.
pub(super) const MOST_COLOURED: usize = 6;
/// The space between convoys that share a route, where a route is about 1 long.
const LANE: f64 = 0.02;
/// The space around the territories, on the same scale.
const MARGIN: f64 = 0.3;

/// What the picture shows of a match, collected from its events.
#[derive(Default)]
struct Summary {
    /// By convoy, the routes that it took.
    taken: BTreeMap<usize, BTreeMap<usize, Leg>>,
    /// By convoy.
    delivered: BTreeMap<usize, f64>,
    /// By route and the end where they struck, how many there were.
    ambushes: BTreeMap<(usize, usize), (Leg, u32)>,
    /// By convoy, its leg and the share of it covered when the events end.
    on_the_road: BTreeMap<usize, (Leg, f64)>,
    /// By territory and resource, the stock last reported.
    stocks: BTreeMap<(usize, usize), f64>,
}

impl Summary {
    fn with(mut self, event: Event) -> Self {
        match event {
            Event::Depart { convoy, leg, .. } => {
                self.taken.entry(convoy).or_default().insert(leg.route, leg);
                self.on_the_road.insert(convoy, (leg, 0.0));
            }
            Event::Progress { convoy, leg, share } => _ = self.on_the_road.insert(convoy, (leg, share)),
            Event::Arrive { convoy, .. } => _ = self.on_the_road.remove(&convoy),
            Event::Unload { convoy, amount, .. } => *self.delivered.entry(convoy).or_default() += amount,
            Event::Ambush { leg, .. } => self.ambushes.entry((leg.route, leg.to)).or_insert((leg, 0)).1 += 1,
            Event::Stock { territory, resource, amount } => _ = self.stocks.insert((territory, resource), amount),
            _ => {}
        }
        self
    }
}

/// A board with a place on the page for each territory.
pub(crate) struct BoardLayout<'a> {
    board: &'a Convoy,
    /// By territory.
    spots: Vec<Spot>,
    /// Extra labels for the territories that matter to another model, such as a siege's `base` and `front`.
    roles: Vec<(usize, &'static str)>,
}

impl<'a> BoardLayout<'a> {
    pub fn new(board: &'a Convoy, roles: Vec<(usize, &'static str)>) -> Self {
        Self { board, spots: layout::spots(&board.network.roads, board.territories.len()), roles }
    }

    /// The board as it stands after these events.
    pub fn picture(&self, title: String, events: &[(f64, Event)]) -> Picture {
        self.draw(title, &events.iter().map(|&(_, event)| event).fold(Summary::default(), Summary::with))
    }

    /// The territories and routes alone.
    pub(super) fn empty_board(&self, title: &str) -> Picture {
        let mut picture = self.draw(title.into(), &Summary::default());
        // The routes' labels would lie where the convoys' loads are shown.
        picture.layers.retain(|layer| !(layer.label.is_empty() && layer.colour == Colour::Grey));
        picture
    }

    fn draw(&self, title: String, summary: &Summary) -> Picture {
        let roads = &self.board.network.roads;
        let routes = roads.iter().map(|road| Mark::Line(road.ends.map(|end| self.spots[end]).into()));
        let mut layers = vec![Layer::new("route, not to scale", Colour::Grey, routes)];
        layers.extend(self.convoys(summary));
        let ambushes = summary.ambushes.values().map(|&(leg, _)| Mark::Cross(self.ambush_spot(leg)));
        layers.push(Layer::new("ambushes", Colour::Vermilion, ambushes));
        if self.spots.len().max(roads.len()) > MOST_LABELLED {
            layers.push(Layer::new("territory", Colour::Grey, self.spots.iter().copied().map(Mark::Dot)));
        } else {
            layers.push(Layer::new("territory", Colour::Black, self.spots.iter().copied().map(Mark::Square)));
            layers.push(Layer::new("", Colour::Grey, self.route_labels(summary)));
            layers.push(Layer::new("", Colour::Black, self.territory_labels(summary)));
        }
        layers.retain(|layer| !layer.marks.is_empty());
        let corner = |pick: fn(f64, f64) -> f64, margin: f64| {
            [0, 1].map(|axis| self.spots.iter().map(|spot| spot[axis]).fold(0.0, pick) + margin)
        };
        Picture { title, unit: "", view: [corner(f64::min, -MARGIN), corner(f64::max, MARGIN)], layers }
    }

    /// How far beside a route the `nth` convoy is drawn.
    pub(super) fn lane(nth: usize) -> f64 {
        LANE * (nth + 1) as f64
    }

    pub(super) fn ambush_spot(&self, leg: Leg) -> Spot {
        self.along(leg, 0.8, 0.0)
    }

    /// The spot at `share` of the way along a leg, moved `aside` from the route. It is moved down the page whichever way
    /// the leg runs, so a convoy keeps its lane on the way back.
    pub(super) fn along(&self, leg: Leg, share: f64, aside: f64) -> Spot {
        let from = self.spots[leg.from];
        let to = self.spots[leg.to];
        let [across, down] = [to[0] - from[0], to[1] - from[1]];
        let aside = aside.copysign(across) / libm::hypot(across, down).max(1e-9);
        [from[0] + share * across - aside * down, from[1] + share * down + aside * across]
    }

    fn convoys(&self, summary: &Summary) -> Vec<Layer> {
        let coloured = summary.taken.len() <= MOST_COLOURED;
        let mut layers = Vec::new();
        let mut all_bands = Vec::new();
        let mut dots = Vec::new();
        for (nth, (&convoy, legs)) in summary.taken.iter().enumerate() {
            let aside = if coloured { Self::lane(nth) } else { 0.0 };
            let bands = legs.values().map(|&leg| Mark::Band([0.0, 1.0].map(|end| self.along(leg, end, aside)).into()));
            if coloured {
                let delivered = to_three_decimals(summary.delivered.get(&convoy).copied().unwrap_or(0.0));
                let via = self.board.describe_via(convoy);
                let label = format!("{}{via}: {delivered} delivered", self.board.convoy_name(convoy));
                layers.push(Layer::new(label, Colour::nth(nth), bands));
            } else {
                all_bands.extend(bands);
            }
            dots.extend(summary.on_the_road.get(&convoy).map(|&(leg, share)| Mark::Dot(self.along(leg, share, aside))));
        }
        layers.push(Layer::new("taken by convoys", Colour::SkyBlue, all_bands));
        layers.push(Layer::new("convoy at the end", Colour::Black, dots));
        layers
    }

    /// A label for each pair of neighbours, with a line for each route between them.
    fn route_labels(&self, summary: &Summary) -> Vec<Mark> {
        let mut lines: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (route, road) in self.board.network.roads.iter().enumerate() {
            let [a, b] = road.ends;
            let ambushes: u32 =
                [a, b].iter().filter_map(|&end| summary.ambushes.get(&(route, end))).map(|at| at.1).sum();
            let label = lines.entry((a, b)).or_default();
            label.push(format!("{}: {}", &self.board.names.routes[route], road.distance));
            label.extend((ambushes > 0).then(|| format!("{ambushes} ambushed")));
        }
        let middle = |(from, to)| self.along(Leg { from, to, ..Leg::default() }, 0.5, 0.0);
        lines.into_iter().map(|(ends, lines)| Mark::Label(middle(ends), lines.join("\n"))).collect()
    }

    fn territory_labels(&self, summary: &Summary) -> impl Iterator<Item = Mark> {
        let names = &self.board.names;
        self.spots.iter().enumerate().map(move |(territory, &spot)| {
            let stock = summary.stocks.range((territory, 0)..(territory + 1, 0)).filter(|(_, amount)| **amount >= 0.5);
            let stock = stock.map(|(&(_, resource), amount)| format!("\n{amount:.0} {}", &names.resources[resource]));
            let roles = self.roles.iter().filter(|(place, _)| *place == territory).map(|(_, role)| format!(", {role}"));
            Mark::Label(spot, names.territories[territory].to_owned() + &roles.chain(stock).collect::<String>())
        })
    }
}
