//! What a scenario may write under `[economy]`.

use crate::params::{Either, InputFile, Name, Named, OneValue, Required};

/// The most tiles along a map's side.
pub(super) const LONGEST_SIDE: u32 = 2048;
/// The most harvesters that one player may have.
pub(super) const MOST_UNITS: u32 = 10_000;
pub(super) const MOST_RIVALS: usize = 7;
const MOST_PATCHES: u32 = 100_000;
const MOST_CREDITS: u32 = 1_000_000_000;
/// The longest match, and the longest wait within one.
pub(crate) const LONGEST_S: u32 = 6_000_000;

crate::params! {
    /// The economy's parameters.
    pub struct Params {
        /// Length of a match.
        minutes: f64 = 10.0, unit("minutes"), above(0, LONGEST_S / 60), assumed();
        /// How often the game updates.
        tick_rate: u32 = 20, unit("ticks a second"), range(1, 1000);
        /// How many harvesters the HQ builds.
        harvesters: u32 = 3, unit("harvesters"), range(0, MOST_UNITS);
        /// The most cargo that a harvester holds.
        capacity: u32 = 200, unit("credits"), range(1, MOST_CREDITS);
        /// How full a harvester is when it heads for a depot.
        return_at: f64 = 0.9, unit("share of capacity"), range(0, 1);
        /// How fast a harvester drives; a tile is 40 pixels.
        speed: f64 = 1.0, unit("pixels a tick"), range(0.001, 100_000);
        /// What a tile of ore is worth.
        ore_value: u32 = 50, unit("credits"), range(0, MOST_CREDITS);
        /// What a tile of gems is worth.
        gem_value: u32 = 100, unit("credits"), range(0, MOST_CREDITS);
        /// A harvester takes a tile when it is nearer than this to the centre.
        harvest_range: f64 = 0.5, unit("tiles"), above(0.125, 10_000);
        /// A harvester unloads when it is nearer than this to its depot.
        deposit_range: f64 = 2.0, unit("tiles"), above(0.125, 10_000);
        /// The balance before anything is bought.
        starting_credits: u32 = 5000, unit("credits"), range(0, MOST_CREDITS);
        /// The price of a harvester, paid when its build starts.
        harvester_cost: u32 = 200, unit("credits"), range(0, MOST_CREDITS);
        /// The price of a refinery, paid when it is built.
        refinery_cost: u32 = 600, unit("credits"), range(0, MOST_CREDITS);
        /// Time to build one harvester.
        build_s: f64 = 5.0, unit("seconds"), range(0, LONGEST_S);
        /// Where the HQ stands, and whether it is a depot.
        hq: Hq;
        /// More depots, by name, each placed by `x` and `y` or by `toward_ore`.
        refineries: Named<OneValue<Refinery>>, most(1000);
        /// Whether harvesters drive round water ("block") or straight over it ("ignore").
        water: Water;
        /// Whether a search skips tiles that another harvester is heading for.
        claim_ore: bool = false, assumed();
        /// The map: generated from the seed, unless `rows` or `file` draws one.
        map: MapParams;
        /// The player's scripted orders, each with `at_s` and either `move` or `destroy`.
        orders: Vec<Order>, most(10_000);
        /// The most that a harvester takes at one go, leaving the rest on the tile; the whole tile if left out.
        harvest_amount: Option<u32>, unit("credits"), range(1, MOST_CREDITS);
        /// The time that one go takes; 0 if left out.
        harvest_s: Option<f64>, unit("seconds"), range(0, LONGEST_S);
        /// How many harvesters can work a tile at once; no limit if left out.
        harvesters_per_tile: Option<u32>, unit("harvesters"), range(1, MOST_UNITS);
        /// The time that unloading takes, after which the credits are paid; 0 if left out.
        unload_s: Option<f64>, unit("seconds"), range(0, LONGEST_S);
        /// How many harvesters can unload at one depot at once; no limit if left out.
        docks: Option<u32>, unit("harvesters"), range(1, MOST_UNITS);
        /// How far a harvester looks for ore from its last tile, and then from its depot; no limit if left out.
        search_radius: Option<f64>, unit("tiles"), above(0, 10_000);
        /// How mines put ore back; they do not if this is left out.
        regrowth: Option<Regrowth>;
        /// Where harvesters appear, from `hq`; 2 tiles right and 2 down if left out.
        spawn_offset: Option<Offset>;
        /// A start position of the map, where the HQ stands and harvesters appear. It overrides `hq.x` and `hq.y`.
        start: Option<Name>;
        /// More players, by name, who take the same ore.
        rivals: Option<Named<Rival>>, most(MOST_RIVALS);
    }

    /// Another player. It needs `hq` or `start`, and has the player's value for any other key that it leaves out.
    pub struct Rival {
        /// Where its HQ stands, and whether that is a depot.
        hq: Option<RivalHq>;
        /// Its start position on the map, in place of `hq.x` and `hq.y`.
        start: Option<Name>;
        /// Where its harvesters appear, from `hq`.
        spawn_offset: Option<Offset>;
        /// Its refineries. If left out, it has those of the player's that `toward_ore` places.
        refineries: Option<Named<OneValue<Refinery>>>, most(1000);
        /// Its scripted orders. It never follows the player's.
        orders: Option<Vec<Order>>, most(10_000);
        /// How many harvesters its HQ builds.
        harvesters: Option<u32>, unit("harvesters"), range(0, MOST_UNITS);
        /// The most cargo that its harvesters hold.
        capacity: Option<u32>, unit("credits"), range(1, MOST_CREDITS);
        /// How full its harvesters are when they head for a depot.
        return_at: Option<f64>, unit("share of capacity"), range(0, 1);
        /// How fast its harvesters drive.
        speed: Option<f64>, unit("pixels a tick"), range(0.001, 100_000);
        /// How near its harvesters must be to the centre of a tile.
        harvest_range: Option<f64>, unit("tiles"), above(0.125, 10_000);
        /// How near its harvesters must be to a depot.
        deposit_range: Option<f64>, unit("tiles"), above(0.125, 10_000);
        /// Its balance before anything is bought.
        starting_credits: Option<u32>, unit("credits"), range(0, MOST_CREDITS);
        /// What it pays for a harvester.
        harvester_cost: Option<u32>, unit("credits"), range(0, MOST_CREDITS);
        /// What it pays for a refinery.
        refinery_cost: Option<u32>, unit("credits"), range(0, MOST_CREDITS);
        /// Its time to build one harvester.
        build_s: Option<f64>, unit("seconds"), range(0, LONGEST_S);
        /// Whether its searches skip tiles that another of its harvesters is heading for.
        claim_ore: Option<bool>;
        /// The most that its harvesters take at one go.
        harvest_amount: Option<u32>, unit("credits"), range(1, MOST_CREDITS);
        /// The time that one of its goes takes.
        harvest_s: Option<f64>, unit("seconds"), range(0, LONGEST_S);
        /// Its harvesters queue at a tile that this many are working.
        harvesters_per_tile: Option<u32>, unit("harvesters"), range(1, MOST_UNITS);
        /// The time that its harvesters take to unload.
        unload_s: Option<f64>, unit("seconds"), range(0, LONGEST_S);
        /// How many harvesters can unload at one of its depots at once.
        docks: Option<u32>, unit("harvesters"), range(1, MOST_UNITS);
        /// How far its harvesters look for ore.
        search_radius: Option<f64>, unit("tiles"), above(0, 10_000);
    }

    /// A rival's HQ.
    pub struct RivalHq {
        /// The distance of the rival's HQ from the left edge.
        x: Option<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// The distance of the rival's HQ from the top edge.
        y: Option<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// Whether the rival's HQ takes ore.
        depot: Option<bool>;
    }

    /// A step from the HQ.
    pub struct Offset {
        /// How far right of the HQ harvesters appear.
        x: f64 = 2.0, unit("tiles"), range(-f64::from(LONGEST_SIDE), LONGEST_SIDE);
        /// How far below the HQ harvesters appear.
        y: f64 = 2.0, unit("tiles"), range(-f64::from(LONGEST_SIDE), LONGEST_SIDE);
    }

    /// What each mine puts back.
    pub struct Regrowth {
        /// What a mine adds to the nearest tile of its field that is below its starting value.
        amount: Required<u32>, unit("credits"), range(0, MOST_CREDITS);
        /// How often each mine does so.
        every_s: Required<f64>, unit("seconds"), above(0, LONGEST_S);
    }

    /// The HQ's position.
    pub struct Hq {
        /// The HQ's distance from the left edge.
        x: f64 = 5.0, unit("tiles"), range(0, LONGEST_SIDE);
        /// The HQ's distance from the top edge.
        y: f64 = 5.0, unit("tiles"), range(0, LONGEST_SIDE);
        /// Whether the HQ takes ore; true if left out.
        depot: Option<bool>;
    }

    /// Where and when a refinery is built.
    pub struct Refinery {
        /// The refinery's distance from the left edge.
        x: Option<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// The refinery's distance from the top edge.
        y: Option<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// In place of `x` and `y`: how far it stands from the HQ to the centre of a field of ore.
        toward_ore: Option<f64>, unit("share of the way"), range(0, 1), assumed();
        /// The field that `toward_ore` aims at, counting from the nearest to the HQ; 1 if left out.
        field: Option<u32>, range(1, 1_000_000), assumed();
        /// When it is built, or as soon after as it can be paid for. If left out, it stands from the start.
        at_s: Option<f64>, unit("seconds"), range(0, LONGEST_S);
        /// How many harvesters come free with it; 0 if left out.
        harvesters: Option<u32>, unit("harvesters"), range(0, MOST_UNITS);
    }

    /// How the map is made.
    pub struct MapParams {
        /// Width of a generated map.
        width: u32 = 96, unit("tiles"), range(3, LONGEST_SIDE);
        /// Height of a generated map.
        height: u32 = 72, unit("tiles"), range(3, LONGEST_SIDE);
        /// The squares of ore on a generated map.
        ore: Patches = Patches { patches: 15, size: 5, density: 0.7 };
        /// The squares of gems, laid over the ore.
        gems: Patches = Patches { patches: 5, size: 3, density: 0.5 };
        /// The squares of water, laid over both.
        lakes: Lakes;
        /// A drawn map, a line a row: `.` grass, `o` ore, `g` gems, `~` water.
        rows: Option<Name>;
        /// A drawn map: a text file, a Tiled map (`.tmx`), or a PNG with a pixel for each tile.
        file: Option<InputFile>;
        /// What a drawn map's characters, colours or Tiled classes stand for.
        legend: Option<Legend>, any_names();
    }

    /// An entry of the legend that carries a value or a name. It has exactly one key.
    pub struct LegendEntry {
        /// Ore that is worth this much, whatever `ore_value` is.
        ore: Option<u32>, unit("credits"), range(0, MOST_CREDITS);
        /// Gems that are worth this much, whatever `gem_value` is.
        gems: Option<u32>, unit("credits"), range(0, MOST_CREDITS);
        /// The start position of this name, on grass.
        start: Option<Name>;
    }

    /// Squares of one resource.
    pub struct Patches {
        /// How many squares are placed.
        patches: u32, unit("squares"), range(0, MOST_PATCHES);
        /// The side of each square.
        size: u32, unit("tiles"), range(1, LONGEST_SIDE);
        /// The chance that each tile of a square is filled.
        density: f64, unit("chance"), range(0, 1);
    }

    /// Solid squares of water.
    pub struct Lakes {
        /// How many lakes are placed.
        patches: u32 = 8, unit("squares"), range(0, MOST_PATCHES);
        /// The side of each lake.
        size: u32 = 7, unit("tiles"), range(1, LONGEST_SIDE);
    }

    /// Something that the player does.
    pub struct Order {
        /// When the order is given.
        at_s: Required<f64>, unit("seconds"), range(0, LONGEST_S);
        /// Sends a harvester somewhere. It forgets its ore and its depot, and keeps its cargo.
        r#move: Option<Move>;
        /// Destroys a depot: "hq", or a refinery's name.
        destroy: Option<Name>;
    }

    /// A manual drive.
    pub struct Move {
        /// Which harvester, counting from 1 in the order built.
        harvester: Required<u32>, range(1, MOST_UNITS);
        /// The destination's distance from the left edge.
        x: Required<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// The destination's distance from the top edge.
        y: Required<f64>, unit("tiles"), range(0, LONGEST_SIDE);
    }
}

/// What each symbol of a drawn map stands for.
pub type Legend = Named<Either<Ground, OneValue<LegendEntry>>>;

crate::choice! {
    /// What covers a tile.
    pub enum Ground {
        /// Open ground.
        Grass = "grass",
        /// Anything that blocks the way.
        Water = "water",
        /// Ore that is worth `ore_value`.
        Ore = "ore",
        /// Gems that are worth `gem_value`.
        Gems = "gems",
        /// Open ground from which a field regrows.
        Mine = "mine",
    }
}

crate::choice! {
    /// What water does to a drive.
    pub enum Water {
        /// Harvesters take the shortest way round it.
        Block = "block",
        /// Harvesters drive straight over it.
        Ignore = "ignore",
    }
}
