//! Small random boards, crowded so that deposits run dry, lines compete and events share a second.

use balance_sim::model::Stream;

pub const TERRITORIES: usize = 5;
pub const RESOURCES: usize = 3;
pub const UNITS: usize = 4;
const DEPOSITS: usize = 4;
/// For `ant`, `beetle` and `wasp`.
pub const SPEEDS: [f64; 3] = [10.0, 7.0, 30.0];
pub const CAPACITIES: [f64; 3] = [100.0, 400.0, 40.0];
pub const GATHER: [[f64; RESOURCES]; 3] = [[10.0; RESOURCES], [25.0, 0.0, 3.5], [7.0; RESOURCES]];
const TYPES: [&str; 3] = ["ant", "beetle", "wasp"];

pub type Goods = [f64; RESOURCES];
/// How many units of each type.
pub type Mix = [u32; 3];

/// Everything is named by a letter and its index, so name order is index order. Deposit `Dn` is alone in zone `Zn`.
pub struct Board {
    pub minutes: u32,
    pub tick_s: u32,
    pub travel_jitter: f64,
    pub yield_jitter: f64,
    /// For each territory, the deposits in its reach and its stock.
    pub territories: Vec<(Vec<usize>, Goods)>,
    /// Ends, distance and ambush chance.
    pub routes: Vec<([usize; 2], f64, f64)>,
    /// Resource and amount.
    pub deposits: Vec<(usize, Option<f64>)>,
    /// Territory, deposit and mix.
    pub crews: Vec<(usize, usize, Mix)>,
    /// From and to, mix and `depart_at`.
    pub lines: Vec<([usize; 2], Mix, f64)>,
    /// The waypoints of each line.
    pub line_waypoints: Vec<Vec<usize>>,
    /// Type and territory.
    pub units: Vec<(usize, usize)>,
    pub orders: Vec<(u32, Order)>,
}

pub enum Order {
    Assign { unit: usize, deposit: usize },
    Unassign { unit: usize },
    Send { units: Vec<usize>, to: usize, via: Vec<usize>, load: Goods },
}

struct Dice(Stream);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u32) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn up_to<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| make(self)).collect()
    }

    fn two_below(&mut self, bound: usize) -> [usize; 2] {
        let first = self.below(bound);
        [first, (first + 1 + self.below(bound - 1)) % bound]
    }

    fn mix(&mut self) -> Mix {
        [(); 3].map(|()| self.pick(&[0, 0, 1, 2]))
    }

    fn waypoints(&mut self) -> Vec<usize> {
        let most = self.pick(&[0, 3]);
        self.up_to(most, |dice| dice.below(TERRITORIES))
    }

    fn order(&mut self) -> Order {
        let [unit, other] = self.two_below(UNITS);
        match self.below(5) {
            0 | 1 => Order::Assign { unit, deposit: self.below(DEPOSITS) },
            2 | 3 => Order::Unassign { unit },
            _ => Order::Send {
                units: [unit, other][..self.pick(&[1, 1, 2])].into(),
                to: self.below(TERRITORIES),
                via: self.waypoints(),
                load: [(); RESOURCES].map(|()| self.pick(&[0.0, 0.0, 5.0, 12.5])),
            },
        }
    }
}

impl Board {
    pub fn random(seed: u64, with_luck: bool) -> Self {
        let dice = &mut Dice(Stream::new(seed, "board"));
        let luck = |dice: &mut Dice| if with_luck { dice.pick(&[0.0, 0.2, 0.5, 1.0]) } else { 0.0 };
        let territory = |dice: &mut Dice| {
            let reach: Vec<_> = (0..DEPOSITS).filter(|&deposit| deposit == 0 || dice.below(4) > 0).collect();
            (reach, [(); RESOURCES].map(|()| dice.pick(&[0.0, 0.0, 0.0, 30.0, 200.0])))
        };
        let territories: Vec<_> = (0..TERRITORIES).map(|_| territory(dice)).collect();
        let mut ends = dice.up_to(4, |dice| dice.two_below(TERRITORIES));
        ends.extend((1..TERRITORIES).map(|territory| [dice.below(territory), territory]));
        let route = |dice: &mut Dice, ends| (ends, dice.pick(&[0.001, 0.1, 0.2, 0.3, 0.5, 1.0]), luck(dice) / 2.0);
        let amounts = [None, Some(0.0), Some(20.0), Some(333.0), Some(1200.0)];
        Self {
            minutes: dice.pick(&[10, 30, 45]),
            tick_s: dice.pick(&[1, 7, 45, 60, 60]),
            travel_jitter: luck(dice),
            yield_jitter: luck(dice),
            routes: ends.into_iter().map(|ends| route(dice, ends)).collect(),
            deposits: (0..DEPOSITS).map(|_| (dice.below(RESOURCES), dice.pick(&amounts))).collect(),
            crews: dice.up_to(4, |dice| {
                let at = dice.below(3);
                (at, dice.pick(&territories[at].0), dice.mix())
            }),
            lines: dice.up_to(5, |dice| {
                let among = dice.pick(&[3, TERRITORIES]);
                (dice.two_below(among), dice.mix(), dice.pick(&[0.0, 0.1, 0.5, 1.0]))
            }),
            line_waypoints: (0..5).map(|_| dice.waypoints()).collect(),
            units: (0..UNITS).map(|_| (dice.below(3), dice.below(2))).collect(),
            orders: dice.up_to(30, |dice| (dice.below(100) as u32 * dice.pick(&[1, 15, 30]), dice.order())),
            territories,
        }
    }

    pub fn to_toml(&self) -> String {
        let goods = |[a, b, c]: &Goods| format!("{{ r0 = {a}, r1 = {b}, r2 = {c} }}");
        let mix = |[ant, beetle, wasp]: &Mix| format!("{{ ant = {ant}, beetle = {beetle}, wasp = {wasp} }}");
        let names = |letter, indices: &[usize]| indices.iter().map(|i| format!("{letter}{i}")).collect::<Vec<_>>();
        let Self { minutes, tick_s, travel_jitter, yield_jitter, .. } = self;
        let mut lines = vec![
            format!("[convoy]\nminutes = {minutes}\ntick_s = {tick_s}"),
            format!("travel_jitter = {travel_jitter}\nyield_jitter = {yield_jitter}"),
            "unit_types = { beetle.gather = { r0 = 25, r2 = 3.5 }, wasp.gather = 7 }".into(),
        ];
        for (i, (reach, stock)) in self.territories.iter().enumerate() {
            lines.push(format!("territories.T{i} = {{ zones = {:?}, stock = {} }}", names('Z', reach), goods(stock)));
        }
        for (i, (ends, distance, chance)) in self.routes.iter().enumerate() {
            let ends = names('T', ends);
            lines.push(format!(
                "routes.W{i} = {{ between = {ends:?}, distance = {distance}, ambush_chance = {chance} }}"
            ));
        }
        for (i, (resource, amount)) in self.deposits.iter().enumerate() {
            lines.push(format!("zones.Z{i}.D{i}.resource = 'r{resource}'"));
            lines.extend(amount.map(|amount| format!("zones.Z{i}.D{i}.amount = {amount}")));
        }
        for (i, (at, deposit, units)) in self.crews.iter().enumerate() {
            lines.push(format!("crews.C{i} = {{ at = 'T{at}', deposit = 'D{deposit}', mix = {} }}", mix(units)));
        }
        for (i, ([from, to], units, share)) in self.lines.iter().enumerate() {
            let units = mix(units);
            let via = names('T', &self.line_waypoints[i]);
            lines.push(format!(
                "lines.L{i} = {{ from = 'T{from}', to = 'T{to}', mix = {units}, depart_at = {share}, via = {via:?} }}"
            ));
        }
        for (i, &(unit_type, at)) in self.units.iter().enumerate() {
            lines.push(format!("units.U{i} = {{ type = '{}', at = 'T{at}' }}", TYPES[unit_type]));
        }
        for (at_s, order) in &self.orders {
            lines.push(format!("[[convoy.orders]]\nat_s = {at_s}"));
            lines.push(match order {
                Order::Assign { unit, deposit } => format!("assign = {{ unit = 'U{unit}', deposit = 'D{deposit}' }}"),
                Order::Unassign { unit } => format!("unassign.unit = 'U{unit}'"),
                Order::Send { units, to, via, load } => {
                    let (units, via) = (names('U', units), names('T', via));
                    format!("send = {{ units = {units:?}, to = 'T{to}', via = {via:?}, load = {} }}", goods(load))
                }
            });
        }
        lines.join("\n")
    }
}
