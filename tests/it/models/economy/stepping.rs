//! The engine against the tick-by-tick reference, on random scenarios.

use balance_sim::Model;
use balance_sim::model::{Nobody, Stream};
use balance_sim::models::economy::{Economy, Lakes, Move, Order, Params, Patches, Refinery, Scratch, Water};
use balance_sim::params::{Named, OneValue};

use super::reference::Reference;
use super::{assert_same, generated_rows};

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
        let outcome = Economy::prepare(&params, &mut scratch).unwrap().play(seed, &mut scratch, &mut Nobody);
        let reference = Reference::new(&params, &rows);
        let accounted_for = outcome.credits_harvested + outcome.overflow + outcome.cargo_held + outcome.ore_left;
        assert_eq!(accounted_for, reference.ore_left(), "ore is not conserved on seed {seed}");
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
