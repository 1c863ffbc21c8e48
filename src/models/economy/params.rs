//! What a scenario may write under `[economy]`.

use crate::params::{InputFile, Name, Named, OneValue, Required};

/// The most tiles along a map's side.
pub(super) const LONGEST_SIDE: u32 = 2048;
const MOST_UNITS: u32 = 10_000;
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
        /// The price of a refinery, paid at the start.
        refinery_cost: u32 = 600, unit("credits"), range(0, MOST_CREDITS);
        /// Time to build one harvester.
        build_s: f64 = 5.0, unit("seconds"), range(0, LONGEST_S);
        /// Where the HQ stands. It is a depot, and harvesters appear 2 tiles right of it and 2 down.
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
    }

    /// The HQ's position.
    pub struct Hq {
        /// The HQ's distance from the left edge.
        x: f64 = 5.0, unit("tiles"), range(0, LONGEST_SIDE);
        /// The HQ's distance from the top edge.
        y: f64 = 5.0, unit("tiles"), range(0, LONGEST_SIDE);
    }

    /// A refinery's position.
    pub struct Refinery {
        /// The refinery's distance from the left edge.
        x: Option<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// The refinery's distance from the top edge.
        y: Option<f64>, unit("tiles"), range(0, LONGEST_SIDE);
        /// In place of `x` and `y`: how far it stands from the HQ to the centre of a field of ore.
        toward_ore: Option<f64>, unit("share of the way"), range(0, 1), assumed();
        /// The field that `toward_ore` aims at, counting from the nearest to the HQ; 1 if left out.
        field: Option<u32>, range(1, 1_000_000), assumed();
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
        /// A text file that holds a drawn map.
        file: Option<InputFile>;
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

crate::choice! {
    /// What water does to a drive.
    pub enum Water {
        /// Harvesters take the shortest way round it.
        Block = "block",
        /// Harvesters drive straight over it.
        Ignore = "ignore",
    }
}
