//! The engine against the tick-by-tick reference, on random scenarios.

use balance_sim::Model;
use balance_sim::model::{Nobody, Stream};
use balance_sim::models::economy::{Economy, Ground, Lakes, LegendEntry, Move, Offset, Order, Params, Patches};
use balance_sim::models::economy::{Refinery, Regrowth, Rival, RivalHq, Scratch, Toss, Water};
use balance_sim::params::{Either, Named, OneValue};

use super::reference::Reference;
use super::{assert_same, generated_rows, watch};

struct Dice(Stream);

impl Dice {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.below(options.len() as u32) as usize]
    }

    /// Often on an edge or a centre of a tile, where ties and grazes happen.
    fn coordinate(&mut self, side: u32) -> f64 {
        let anywhere = self.0.unit();
        f64::from(self.0.below(side)) + self.pick(&[0.0, 0.0, 0.5, 0.25, anywhere])
    }

    fn refinery(&mut self, width: u32, height: u32) -> OneValue<Refinery> {
        OneValue(if self.0.chance(0.5) {
            Refinery { x: Some(self.coordinate(width)), y: Some(self.coordinate(height)), ..Refinery::default() }
        } else {
            let (toward_ore, field) = (Some(self.pick(&[0.0, 0.5, 0.8, 1.0])), Some(self.pick(&[1, 1, 2, 3, 50])));
            Refinery { toward_ore, field, ..Refinery::default() }
        })
    }

    fn order(&mut self, params: &Params) -> Order {
        let at_s = (self.0.unit().powi(2) * params.minutes * 60.0 * 4.0).floor() / 4.0;
        let mut order = Order { at_s: at_s.into(), ..Order::default() };
        if self.0.chance(0.8) {
            let (x, y) = (self.coordinate(params.map.width + 1).into(), self.coordinate(params.map.height).into());
            order.r#move = Some(Move { harvester: (1 + self.0.below(3)).into(), x, y });
        } else {
            order.destroy = Some(self.pick(&["hq", "a", "b"][..=params.refineries.len()]).into());
        }
        order
    }

    /// Random rules, on a generated map of this size.
    fn params(&mut self, width: u32, height: u32, lakes: Lakes) -> Params {
        let any_speed = self.0.between(0.5, 60.0);
        let mut params = Params {
            minutes: self.pick(&[0.3, 1.0, 2.0]),
            tick_rate: self.pick(&[20, 20, 7, 30]),
            harvesters: self.pick(&[1, 2, 3, 3, 5, 9]),
            capacity: self.pick(&[50, 100, 200, 330]),
            return_at: self.pick(&[0.9, 0.9, 1.0, 0.55, 0.0]),
            speed: self.pick(&[1.0, 2.5, 5.0, 7.0, 20.0, 40.0, 300.0, any_speed]),
            ore_value: self.pick(&[50, 55, 25]),
            harvest_range: self.pick(&[0.5, 0.5, 0.13, 1.0, 3.0]),
            deposit_range: self.pick(&[2.0, 2.0, 0.2, 6.0]),
            starting_credits: self.pick(&[5000, 5000, 450]),
            refinery_cost: 100,
            build_s: self.pick(&[5.0, 0.0, 0.025, 1.5]),
            water: self.pick(&[Water::Block, Water::Block, Water::Block, Water::Ignore]),
            claim_ore: self.0.chance(0.4),
            ..Params::default()
        };
        (params.hq.x, params.hq.y) = (self.coordinate(width - 2), self.coordinate(height - 2));
        (params.map.width, params.map.height, params.map.lakes) = (width, height, lakes);
        params.map.ore = Patches { patches: self.pick(&[1, 4, 15, 40]), size: self.pick(&[1, 3, 5, 9]), density: 0.7 };
        let (a, b) = (("a", self.refinery(width, height)), ("b", self.refinery(width, height)));
        params.refineries = [Named::default(), [a.clone()].into(), [a, b].into()][self.0.below(3) as usize].clone();
        params.orders = (0..self.pick(&[0, 0, 2, 8])).map(|_| self.order(&params)).collect();
        params
    }

    /// One of these half of the time, and otherwise nothing.
    fn maybe<T: Copy>(&mut self, options: &[T]) -> Option<T> {
        self.0.chance(0.5).then(|| self.pick(options))
    }

    /// Switches each rule of time, room and regrowth on or off.
    fn add_rules(&mut self, params: &mut Params) {
        params.harvest_amount = self.maybe(&[5, 10, 20, 60]);
        params.harvest_s = self.maybe(&[0.0, 0.05, 0.3, 2.0]);
        params.harvesters_per_tile = self.maybe(&[1, 1, 2]);
        params.unload_s = self.maybe(&[0.05, 1.0, 6.0]);
        params.docks = self.maybe(&[1, 1, 2]);
        params.search_radius = self.maybe(&[1.0, 3.0, 5.5, 12.0]);
        params.hq.depot = self.maybe(&[true, true, false]);
        params.ore_value = self.pick(&[0, 25, 50, 50, 300, 1000]);
        params.starting_credits = self.pick(&[5000, 5000, 450, 250]);
        params.spawn_offset = self.maybe(&[0.0, 1.0]).map(|x| Offset { x, y: 0.0 });
        let every_s = self.pick(&[0.1, 1.0, 3.0]).into();
        params.regrowth = self.maybe(&[1, 7, 25, 120]).map(|amount| Regrowth { amount: amount.into(), every_s });
        let (at_s, harvesters) = ([0.0, 4.0, 12.5, 30.0], [1, 2]);
        let mut timed = |name| {
            let refinery = params.refineries.get(name)?.0.clone();
            Some((
                name,
                OneValue(Refinery { at_s: self.maybe(&at_s), harvesters: self.maybe(&harvesters), ..refinery }),
            ))
        };
        params.refineries = match (timed("a"), timed("b")) {
            (Some(a), Some(b)) => [a, b].into(),
            (Some(a), None) => [a].into(),
            _ => Named::default(),
        };
    }

    /// Adds rivals. Positions stay off the edges of tiles, since a turned map gives an edge to the other tile.
    fn add_rivals(&mut self, params: &mut Params) {
        let inside = |coordinate: f64| coordinate.floor() + 0.5;
        (params.hq.x, params.hq.y) = (inside(params.hq.x), inside(params.hq.y));
        for drive in params.orders.iter_mut().filter_map(|order| order.r#move.as_mut()) {
            (drive.x, drive.y) = (inside(*drive.x).into(), inside(*drive.y).into());
        }
        params.orders.retain(|order| order.destroy.as_deref() != Some("b"));
        let refinery = Refinery { toward_ore: Some(0.77), at_s: self.maybe(&[9.0]), ..Refinery::default() };
        params.refineries = [("a", OneValue(refinery))].into();
        let mut rival = || {
            let (x, y) = (self.coordinate(params.map.width - 2), self.coordinate(params.map.height - 2));
            Rival {
                hq: Some(RivalHq { x: Some(inside(x)), y: Some(inside(y)), depot: None }),
                harvesters: self.maybe(&[1, 4]),
                speed: self.maybe(&[3.0, 11.0]),
                claim_ore: self.maybe(&[true, false]),
                harvest_s: self.maybe(&[0.0, 0.5]),
                harvesters_per_tile: self.maybe(&[1, 3]),
                orders: self.0.chance(0.3).then(|| params.orders.clone()),
                ..Rival::default()
            }
        };
        let (north, south) = (("north", rival()), ("south", rival()));
        params.rivals = Some(if self.0.chance(0.6) { [north].into() } else { [north, south].into() });
    }
}

/// Plays `count` scenarios in one scratch, so that anything left over from a match would show.
fn agree(count: u64, mut scenario: impl FnMut(&mut Dice) -> Params) {
    let (mut scratch, mut compared) = (Scratch::default(), 0);
    for seed in 0..count {
        let params = scenario(&mut Dice(Stream::new(seed, "scenario")));
        let rows = match &params.map.rows {
            Some(rows) => rows.lines().map(Vec::from).collect(),
            None => generated_rows(&params, seed),
        };
        let economy = Economy::prepare(&params, &mut scratch).unwrap();
        let outcome = economy.play(seed, &mut scratch, &mut Nobody);
        let (watched, events) = watch(&economy, seed);
        assert_eq!(outcome, watched, "seed {seed} of {params:?}");
        assert!(events.is_sorted_by(|a, b| a.0 <= b.0), "seed {seed}");

        let players = 1 + params.rivals.as_ref().map_or(0, |rivals| rivals.len());
        let reference = Reference::new(&params, &rows, Toss::new(seed, players));
        let rivals = outcome.extra.rivals.map(|rival| rival.credits_harvested + rival.overflow + rival.cargo_held);
        let taken = outcome.credits_harvested + outcome.overflow + outcome.cargo_held + rivals.iter().sum::<u64>();
        assert_eq!(taken + outcome.ore_left, reference.ore_left() + outcome.extra.regrown, "ore on seed {seed}");
        if let Ok(expected) = reference.play() {
            assert_same(&outcome, &expected, format_args!("seed {seed} of {params:?}"));
            compared += 1;
        }
    }
    assert!(compared * 10 >= count * 7, "only {compared} of {count} matches had no tied routes");
}

#[test]
fn the_default_match_is_the_stepped_match() {
    agree(30, |_| Params::default());
}

#[test]
fn random_rules_and_orders_give_the_stepped_match() {
    agree(600, |dice| {
        let (width, height) = dice.pick(&[(12, 10), (30, 24), (64, 12), (70, 30), (140, 9), (10, 80)]);
        let lakes = Lakes { patches: dice.pick(&[0, 2, 5, 12]), size: dice.pick(&[1, 2, 4, 7]) };
        dice.params(width, height, lakes)
    });
}

#[test]
fn the_far_end_of_the_widest_map_gives_the_stepped_match() {
    agree(12, |dice| {
        let mut params = dice.params(2048, 9, Lakes { patches: 20, size: 3 });
        (params.hq.x, params.map.ore.patches, params.orders) = (2000.3, 300, Vec::new());
        params
    });
}

#[test]
fn routes_among_many_lakes_give_the_stepped_match() {
    agree(40, |dice| {
        let lakes = Lakes { patches: dice.pick(&[40, 70, 100]), size: dice.pick(&[2, 3]) };
        let (width, height) = dice.pick(&[(70, 16), (70, 16), (70, 16), (40, 130)]);
        dice.params(width, height, lakes)
    });
}

#[test]
fn routes_on_ragged_drawn_maps_give_the_stepped_match() {
    agree(100, |dice| {
        let (width, height) = dice.pick(&[(18, 14), (68, 9)]);
        let mut params = dice.params(width, height, Lakes::default());
        let wet = dice.pick(&[0.05, 0.2, 0.3]);
        let mut tile = || if dice.0.chance(wet) { b'~' } else { dice.pick(b"..........oog") };
        let mut rows: Vec<Vec<u8>> = (0..height).map(|_| (0..width).map(|_| tile()).collect()).collect();
        // A drawn map refuses a written position that cannot be reached.
        let (x, y) = (params.hq.x as usize, params.hq.y as usize);
        rows[y..y + 3].iter_mut().for_each(|row| row[x..x + 3].fill(b'.'));
        params.refineries = [("a", OneValue(Refinery { toward_ore: Some(0.9), ..Refinery::default() }))].into();
        params.orders.retain(|order| order.destroy.as_deref().is_none_or(|name| name != "b"));
        for drive in params.orders.iter_mut().filter_map(|order| order.r#move.as_mut()) {
            (drive.x, drive.y) = ((x as f64 + *drive.x % 3.0).into(), (y as f64 + *drive.y % 3.0).into());
        }
        params.map.rows = Some(String::from_utf8(rows.join(&b'\n')).unwrap().into());
        params
    });
}

#[test]
fn time_room_and_regrowth_give_the_stepped_match() {
    agree(400, |dice| {
        let (width, height) = dice.pick(&[(12, 10), (12, 10), (30, 24), (70, 12)]);
        let lakes = Lakes { patches: dice.pick(&[0, 0, 3]), size: dice.pick(&[1, 4]) };
        let mut params = dice.params(width, height, lakes);
        params.map.ore = Patches { patches: dice.pick(&[1, 2, 6]), size: dice.pick(&[1, 2, 4]), density: 0.7 };
        params.map.gems.patches = dice.pick(&[0, 0, 2]);
        dice.add_rules(&mut params);
        params
    });
}

#[test]
fn rivals_give_the_stepped_match() {
    agree(200, |dice| {
        let (width, height) = dice.pick(&[(12, 10), (24, 14), (70, 9)]);
        let lakes = Lakes { patches: dice.pick(&[0, 3, 8]), size: dice.pick(&[2, 5, 9]) };
        let mut params = dice.params(width, height, lakes);
        params.map.ore = Patches { patches: dice.pick(&[1, 2, 6]), size: dice.pick(&[1, 2, 4]), density: 0.7 };
        dice.add_rules(&mut params);
        dice.add_rivals(&mut params);
        params
    });
}

#[test]
fn marked_mines_and_valued_tiles_give_the_stepped_match() {
    agree(100, |dice| {
        let mut params = dice.params(14, 9, Lakes::default());
        let tiles = dice.pick(&[&b"......oogRRm"[..], b"....................oRRm", b"..oRRRRRRRRRRRRRRm"]);
        let rows: Vec<Vec<u8>> = (0..9).map(|_| (0..14).map(|_| dice.pick(tiles)).collect()).collect();
        params.map.rows = Some(String::from_utf8(rows.join(&b'\n')).unwrap().into());
        let rich = Either::Table(OneValue(LegendEntry { ore: Some(170), ..LegendEntry::default() }));
        params.map.legend = Some([("m", Either::Plain(Ground::Mine)), ("R", rich)].into());
        params.orders.retain(|order| order.r#move.as_ref().is_none_or(|drive| *drive.x < 14.0));
        dice.add_rules(&mut params);
        params.regrowth =
            Some(Regrowth { amount: dice.pick(&[1, 4, 60]).into(), every_s: dice.pick(&[0.1, 2.0]).into() });
        if dice.0.chance(0.3) {
            dice.add_rivals(&mut params);
        }
        params
    });
}
