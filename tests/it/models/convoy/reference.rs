//! The rules played plainly: every second, every tick and every unit of a crew.

use balance_sim::model::Stream;
use balance_sim::models::convoy::Metrics;

use super::boards::{Board, CAPACITIES, GATHER, Goods, Mix, Order, RESOURCES, SPEEDS};

const EQUAL: f64 = 1e-9;

struct Unit {
    unit_type: usize,
    /// None while it travels.
    at: Option<usize>,
    /// Its deposit, and when it started or was last paid.
    work: Option<(usize, u32)>,
}

struct Convoy {
    speed: f64,
    capacity: f64,
    /// Where it waits, or else where its leg ends.
    at: usize,
    /// The routes to go, its present one first.
    chain: Vec<usize>,
    due_s: Option<u32>,
    /// When it last ended a leg.
    arrived_s: u32,
    load: Goods,
    /// The single units aboard; none for a line.
    members: Vec<usize>,
    pace: Stream,
    danger: Stream,
}

struct Game<'a> {
    board: &'a Board,
    seed: u64,
    now_s: u32,
    stocks: Vec<Goods>,
    left: Vec<f64>,
    /// The single units, and then the crews' members.
    units: Vec<Unit>,
    /// The lines, and then the convoys sent.
    convoys: Vec<Convoy>,
    departures: Vec<[f64; 2]>,
    metrics: Metrics,
}

fn types_in(mix: Mix) -> impl Iterator<Item = usize> {
    (0..3).flat_map(move |unit_type| (0..mix[unit_type]).map(move |_| unit_type))
}

fn salt(name: String) -> u64 {
    Stream::new(0, &name).bits()
}

fn total(goods: &Goods) -> f64 {
    goods.iter().sum()
}

impl Convoy {
    fn new(types: Vec<usize>, at: usize, seed: u64) -> Self {
        Self {
            speed: types.iter().map(|&unit_type| SPEEDS[unit_type]).fold(f64::INFINITY, f64::min),
            capacity: types.iter().map(|&unit_type| CAPACITIES[unit_type]).sum(),
            at,
            chain: Vec::new(),
            due_s: None,
            arrived_s: 0,
            load: [0.0; RESOURCES],
            members: Vec::new(),
            pace: Stream::new(seed, "convoy.travel"),
            danger: Stream::new(seed, "convoy.ambush"),
        }
    }
}

/// Tries every chain without a loop, in name order, and keeps the best of the shortest.
fn shortest(board: &Board, visited: &[usize], to: usize) -> Option<(f64, Vec<usize>)> {
    let here = *visited.last()?;
    if here == to {
        return Some((0.0, Vec::new()));
    }
    let chains = board.routes.iter().enumerate().filter_map(|(route, &(ends, distance, _))| {
        let next = ends[1 - ends.iter().position(|&end| end == here)?];
        let (rest, chain) = (!visited.contains(&next)).then(|| shortest(board, &[visited, &[next]].concat(), to))??;
        Some((distance + rest, [vec![route], chain].concat()))
    });
    let tie_break = |chain: &[usize]| {
        let chances = chain.iter().map(|&route| board.routes[route].2);
        (chances.rfold(0.0, |rest, chance| chance + (1.0 - chance) * rest), chain.len(), board.routes[chain[0]].1)
    };
    chains.reduce(|best, chain| {
        let ties = (chain.0 - best.0).abs() <= EQUAL;
        let is_better = if ties { tie_break(&chain.1) < tie_break(&best.1) } else { chain.0 < best.0 };
        if is_better { chain } else { best }
    })
}

pub fn play(board: &Board, seed: u64) -> Metrics {
    let singles = board.units.iter().map(|&(unit_type, at)| Unit { unit_type, at: Some(at), work: None });
    let crews = board.crews.iter().flat_map(|&(at, deposit, mix)| {
        types_in(mix).map(move |unit_type| Unit { unit_type, at: Some(at), work: Some((deposit, 0)) })
    });
    let lines = board.lines.iter().enumerate();
    let lines = lines.map(|(i, line)| Convoy::new(types_in(line.1).collect(), line.0[0], seed ^ salt(format!("L{i}"))));
    let mut game = Game {
        board,
        seed,
        now_s: 0,
        stocks: board.territories.iter().map(|territory| territory.1).collect(),
        left: board.deposits.iter().map(|deposit| deposit.1.unwrap_or(f64::INFINITY)).collect(),
        units: singles.chain(crews).collect(),
        convoys: lines.collect(),
        departures: Vec::new(),
        metrics: Metrics::default(),
    };
    for now_s in 0..=board.minutes * 60 {
        game.now_s = now_s;
        (0..game.convoys.len()).for_each(|convoy| game.arrive(convoy));
        if now_s % board.tick_s == 0 {
            let everyone: Vec<_> = (0..game.units.len()).collect();
            (0..board.deposits.len()).for_each(|deposit| game.pay(deposit, &everyone));
        }
        for ((_, order), nth) in board.orders.iter().zip(1..).filter(|(order, _)| order.0 == now_s) {
            game.metrics.refused_orders += u32::from(game.obey(order, nth).is_none());
        }
        let mut queue: Vec<usize> = (0..board.lines.len()).collect();
        queue.sort_by_key(|&line| game.convoys[line].arrived_s);
        queue.into_iter().for_each(|line| game.load(line));
    }
    let origins = game.stocks.iter().enumerate().filter(|(at, _)| board.lines.iter().any(|line| line.0[0] == *at));
    let departed = |column: usize| game.departures.iter().map(|departure| departure[column]).sum::<f64>();
    Metrics {
        delivered_per_minute: game.metrics.delivered / f64::from(board.minutes),
        in_transit: game.convoys.iter().map(|convoy| total(&convoy.load)).sum(),
        load_factor: (!game.departures.is_empty()).then(|| departed(0) / departed(1)),
        backlog: origins.map(|(_, stock)| total(stock)).sum(),
        fleet_cost: board.lines.iter().flat_map(|line| types_in(line.1)).map(|unit| [30.0, 100.0, 40.0][unit]).sum(),
        ..game.metrics
    }
}

impl Game<'_> {
    /// Pays those of `units` who work `deposit`.
    fn pay(&mut self, deposit: usize, units: &[usize]) {
        let (resource, jitter) = (self.board.deposits[deposit].0, self.board.yield_jitter);
        let mut luck = Stream::new(self.seed ^ salt(format!("D{deposit}")), "convoy.yield");
        let richness = luck.between(1.0 - jitter, 1.0 + jitter);
        let mut claims = Vec::new();
        for &unit in units {
            if let Unit { unit_type, at: Some(at), work: Some((worked, paid_s)) } = &mut self.units[unit]
                && *worked == deposit
            {
                claims.push((*at, GATHER[*unit_type][resource] * richness * f64::from(self.now_s - *paid_s) / 60.0));
                *paid_s = self.now_s;
            }
        }
        let wanted: f64 = claims.iter().map(|claim| claim.1).sum();
        let share = if wanted > self.left[deposit] { self.left[deposit] / wanted } else { 1.0 };
        self.left[deposit] = (self.left[deposit] - wanted).max(0.0);
        for (at, claim) in claims {
            self.stocks[at][resource] += claim * share;
            self.metrics.gathered += claim * share;
        }
    }

    fn head_for(&mut self, convoy: usize, via: &[usize], to: usize) {
        let moving = &mut self.convoys[convoy];
        let stops = [&[moving.at], via, &[to]].concat();
        moving.chain = stops.windows(2).flat_map(|ends| shortest(self.board, &ends[..1], ends[1]).unwrap().1).collect();
        if total(&moving.load) > EQUAL {
            self.departures.push([total(&moving.load), moving.capacity]);
        }
        self.start_leg(convoy);
    }

    fn start_leg(&mut self, convoy: usize) {
        let (convoy, jitter) = (&mut self.convoys[convoy], self.board.travel_jitter);
        let ([a, b], distance, _) = self.board.routes[convoy.chain[0]];
        let time_s = distance * 3600.0 / convoy.speed * convoy.pace.between(1.0 - jitter, 1.0 + jitter);
        convoy.due_s = Some(self.now_s + time_s.round().max(1.0) as u32);
        convoy.at = a + b - convoy.at;
    }

    fn arrive(&mut self, index: usize) {
        let convoy = &mut self.convoys[index];
        if convoy.due_s.take_if(|due_s| *due_s == self.now_s).is_none() {
            return;
        }
        convoy.arrived_s = self.now_s;
        let chance = self.board.routes[convoy.chain.remove(0)].2;
        if total(&convoy.load) > EQUAL && chance > 0.0 && convoy.danger.chance(chance) {
            self.metrics.lost += total(&std::mem::take(&mut convoy.load));
        }
        if !convoy.chain.is_empty() {
            return self.start_leg(index);
        }
        let (at, load) = (convoy.at, std::mem::take(&mut convoy.load));
        (0..RESOURCES).for_each(|resource| self.stocks[at][resource] += load[resource]);
        if total(&load) > EQUAL {
            self.metrics.delivered += total(&load);
            self.metrics.trips += 1;
            self.metrics.first_arrival_s.get_or_insert(self.now_s);
        }
        convoy.members.iter().for_each(|&unit| self.units[unit].at = Some(at));
        if let Some(&([from, _], ..)) = self.board.lines.get(index).filter(|line| line.0[1] == at) {
            let way_back: Vec<usize> = self.board.line_waypoints[index].iter().rev().copied().collect();
            self.head_for(index, &way_back, from);
        }
    }

    fn load(&mut self, line: usize) {
        let (convoy, ([from, to], _, depart_at)) = (&mut self.convoys[line], self.board.lines[line]);
        let stock = &mut self.stocks[from];
        let enough = total(stock) > EQUAL && total(stock) >= depart_at * convoy.capacity - EQUAL;
        if convoy.due_s.is_none() && convoy.capacity > 0.0 && enough {
            // Every stock of these boards lists every resource, so none comes first.
            let share = (convoy.capacity / total(stock)).min(1.0);
            for (resource, held) in stock.iter_mut().enumerate() {
                convoy.load[resource] = *held * share;
                *held -= convoy.load[resource];
            }
            self.head_for(line, &self.board.line_waypoints[line], to);
        }
    }

    /// None if it is refused.
    fn obey(&mut self, order: &Order, nth: u64) -> Option<()> {
        let free_in = |unit: usize| self.units[unit].at.filter(|_| self.units[unit].work.is_none());
        match *order {
            Order::Assign { unit, deposit } => {
                free_in(unit).filter(|&at| self.board.territories[at].0.contains(&deposit))?;
                self.units[unit].work = Some((deposit, self.now_s));
            }
            Order::Unassign { unit } => {
                self.pay(self.units[unit].work?.0, &[unit]);
                self.units[unit].work = None;
            }
            Order::Send { ref units, to, ref via, load } => {
                let together = |at| units.iter().all(|&unit| free_in(unit) == Some(at));
                let stocked = |at: usize| self.stocks[at].iter().zip(load).all(|(held, wanted)| held + EQUAL >= wanted);
                let at = free_in(units[0]).filter(|&at| at != to && together(at) && stocked(at))?;
                (0..RESOURCES).for_each(|resource| self.stocks[at][resource] -= load[resource]);
                units.iter().for_each(|&unit| self.units[unit].at = None);
                let types = units.iter().map(|&unit| self.units[unit].unit_type).collect();
                self.convoys.push(Convoy { load, members: units.clone(), ..Convoy::new(types, at, self.seed ^ nth) });
                self.head_for(self.convoys.len() - 1, via, to);
            }
        }
        Some(())
    }
}
