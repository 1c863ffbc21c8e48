//! The board as a scenario writes it.

use crate::params::{Either, Name, Named, OneValue, Required, Value};

/// The most territories, zones, deposits, crews, lines or single units on a board, and units of a type in a mix.
pub(super) const MOST_EACH: usize = 10_000;
pub(super) const MOST_ROUTES: usize = 50_000;
pub(super) const MOST_RESOURCES: usize = 1_000;
const MOST_WAYPOINTS: usize = 100;
const MOST_AMOUNT: f64 = 1e12;

/// How many units of each type.
pub(crate) type Mix = OneValue<Named<u32>>;

crate::params! {
    /// The `[convoy]` section.
    pub struct Params {
        /// Match length.
        minutes: f64 = 1440.0, unit("minutes"), above(0, 1_000_000), assumed();
        /// Gathering is paid out this often.
        tick_s: u32 = 60, unit("seconds"), range(1, 1_000_000);
        /// Each leg's time is scaled by a uniform draw from 1 ± this.
        travel_jitter: f64 = 0.0, unit("share"), range(0, 1), assumed();
        /// Each deposit's rate of yield is scaled, once a match, by a uniform draw from 1 ± this.
        yield_jitter: f64 = 0.0, unit("share"), range(0, 1), assumed();
        /// Places that hold stock. Writing this table discards the whole default board.
        territories: Named<Territory> = default_territories(), most(MOST_EACH);
        /// Roads between territories, usable both ways.
        routes: Named<Route> = default_routes(), most(MOST_ROUTES);
        /// Groups of deposits, each a table of deposits by name.
        zones: Named<Named<Deposit>> = default_zones(), most(MOST_EACH);
        /// Units that gather from second 0.
        crews: Named<Crew> = default_crews(), most(MOST_EACH);
        /// Convoys that shuttle for the whole match.
        lines: Named<Line> = [("main", Line::new("T1", "T2", [("ant", 2), ("beetle", 1)].into()))].into(), most(MOST_EACH);
        /// Single units, for scripted orders.
        units: Named<Unit>, most(MOST_EACH);
        /// Scripted orders to single units.
        orders: Vec<Order>;
        /// Kinds of unit. A scenario may change these or add to them.
        unit_types: Named<UnitType> = built_in_types(), most(1_000);
    }

    /// A place that holds stock.
    pub struct Territory {
        /// The zones whose deposits can be worked from here. Territories may share a zone.
        zones: Vec<Name>, most(MOST_EACH);
        /// How much of each resource it starts with.
        stock: OneValue<Named<f64>>, unit("amount"), range(0, MOST_AMOUNT), most(MOST_RESOURCES);
    }

    /// A road between two territories.
    pub struct Route {
        /// The two territories that it joins.
        between: Required<[Name; 2]>;
        /// Its length.
        distance: Required<f64>, unit("distance"), range(0, 1e9);
        /// Chance that a loaded convoy loses its load, but not its units, at the end of this leg.
        ambush_chance: f64 = 0.0, unit("chance"), range(0, 1), assumed();
    }

    /// A source of one resource.
    pub struct Deposit {
        /// What it yields.
        resource: Required<Name>;
        /// How much it holds; endless if left out.
        amount: Option<f64>, unit("amount"), range(0, MOST_AMOUNT);
    }

    /// Units that work one deposit for the whole match.
    pub struct Crew {
        /// The territory whose stock it adds to.
        at: Required<Name>;
        /// The deposit that it works, in one of that territory's zones.
        deposit: Required<Name>;
        /// How many units of each type.
        mix: Required<Mix>, unit("units"), range(0, MOST_EACH as u32);
    }

    /// A convoy that shuttles for the whole match.
    pub struct Line {
        /// The territory where it loads.
        from: Required<Name>;
        /// The territory where it unloads.
        to: Required<Name>;
        /// Territories that it passes through on the way, in order, and in reverse on the way back.
        via: Option<Vec<Name>>, most(MOST_WAYPOINTS);
        /// How many units of each type. With none, the line does nothing.
        mix: Required<Mix>, unit("units"), range(0, MOST_EACH as u32);
        /// It leaves once the stock fills this share of its capacity.
        depart_at: f64 = 1.0, unit("share"), range(0, 1);
    }

    /// A single unit.
    pub struct Unit {
        /// A name from `unit_types`.
        r#type: Required<Name>;
        /// The territory where it starts.
        at: Required<Name>;
    }

    /// One scripted order, with exactly one of `assign`, `unassign` and `send`.
    pub struct Order {
        /// When it is given.
        at_s: Required<u32>, unit("seconds"), range(0, 60_000_000);
        /// Sets a waiting unit to gather.
        assign: Option<Assign>;
        /// Stops a unit gathering, and pays it for the time since the last tick.
        unassign: Option<Unassign>;
        /// Sends waiting units to another territory as one convoy.
        send: Option<Dispatch>;
    }

    /// An order to gather.
    pub struct Assign {
        /// A name from `units`.
        unit: Required<Name>;
        /// The deposit to work.
        deposit: Required<Name>;
    }

    /// An order to stop gathering.
    pub struct Unassign {
        /// A name from `units`.
        unit: Required<Name>;
    }

    /// An order to travel.
    pub struct Dispatch {
        /// Names from `units`, all waiting in one territory.
        units: Required<Vec<Name>>, most(MOST_EACH);
        /// The territory where the convoy disbands.
        to: Required<Name>;
        /// Territories that it passes through on the way, in order.
        via: Option<Vec<Name>>, most(MOST_WAYPOINTS);
        /// How much of each resource it takes from the stock.
        load: OneValue<Named<f64>>, unit("amount"), range(0, MOST_AMOUNT), most(MOST_RESOURCES);
    }

    /// A kind of unit.
    pub struct UnitType {
        /// How fast it travels. A convoy moves at its slowest member's speed.
        speed: Required<f64>, unit("distance an hour"), above(0, 1e9);
        /// How much it carries.
        capacity: Required<f64>, unit("amount"), range(0, MOST_AMOUNT), assumed();
        /// How fast it gathers: one number, or a table by resource, in which one left out yields nothing.
        gather: Either<f64, Named<f64>> = Either::Plain(10.0), unit("amount a minute"), range(0, 1e9), most(MOST_RESOURCES);
        /// Its price, which counts towards `fleet_cost`.
        cost: f64 = 0.0, unit("cost"), range(0, MOST_AMOUNT), assumed();
    }
}

impl Params {
    /// Removes the default board from these defaults, if the scenario has `written` its own territories.
    pub(crate) fn unless_board_in(self, written: &Value) -> Self {
        if written.child("territories").is_none() {
            return self;
        }
        let (territories, routes, zones, crews, lines) = Default::default();
        Self { territories, routes, zones, crews, lines, ..self }
    }
}

impl Route {
    pub(crate) fn new(between: [&str; 2], distance: f64) -> Self {
        Self { between: between.map(Name::from).into(), distance: distance.into(), ..Self::default() }
    }
}

impl Line {
    pub(crate) fn new(from: &str, to: &str, mix: Named<u32>) -> Self {
        Self { from: name(from), to: name(to), mix: OneValue(mix).into(), ..Self::default() }
    }
}

fn name(name: &str) -> Required<Name> {
    Name::from(name).into()
}

fn default_territories() -> Named<Territory> {
    let home = Territory { zones: vec!["Z1".into(), "Z2".into()], stock: OneValue([("gold", 0.0)].into()) };
    let outpost = Territory { zones: vec!["Z2".into()], ..Territory::default() };
    [("T1", home), ("T2", Territory::default()), ("T3", outpost)].into()
}

fn default_routes() -> Named<Route> {
    [("north", Route::new(["T1", "T2"], 9.0)), ("east", Route::new(["T1", "T3"], 12.0))].into()
}

fn default_zones() -> Named<Named<Deposit>> {
    let gold = Deposit { resource: name("gold"), amount: None };
    let silver = Deposit { resource: name("silver"), amount: Some(5000.0) };
    [("Z1", [("R1", gold), ("R2", silver)].into()), ("Z2", Named::default())].into()
}

fn default_crews() -> Named<Crew> {
    [("miners", Crew { at: name("T1"), deposit: name("R1"), mix: OneValue(Named::from([("ant", 4)])).into() })].into()
}

fn built_in_types() -> Named<UnitType> {
    let unit = |speed: f64, capacity: f64, cost| UnitType {
        speed: speed.into(),
        capacity: capacity.into(),
        cost,
        ..UnitType::default()
    };
    [("ant", unit(10.0, 100.0, 30.0)), ("beetle", unit(7.0, 400.0, 100.0)), ("wasp", unit(30.0, 40.0, 40.0))].into()
}
