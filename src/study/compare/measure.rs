//! Reads a pair of points, and measures how their metrics differ.

use super::pairs::{Pair, PlayedPoint, Shared};
use crate::error::Result;
use crate::results::Table;
use crate::results::read::{Index, Reader};
use crate::stats::Stats;
use crate::stats::difference::{Difference, Paired, Sample};
use crate::study::quantity::Quantity;

/// How many values of each run are held at once.
const VALUES_PER_BLOCK: usize = 1 << 16;
/// Fewer matches than this are not worth waking a second thread for.
const FEWEST_READ_IN_PARALLEL: usize = 1000;

/// For each side, where its points are in the tables that some pair needs.
pub(super) struct Indexes<'a> {
    matches: [Option<Index<'a>>; 2],
    stats: [Option<Index<'a>>; 2],
}

impl<'a> Indexes<'a> {
    pub fn new(shared: &Shared<'a>) -> Result<Self> {
        let any_paired = shared.pairs.iter().any(|pair| !shared.seeds(pair).is_empty());
        // A point whose matches all failed has its cells only in `stats.csv`.
        let any_unpaired = shared.pairs.iter().any(|pair| shared.seeds(pair).is_empty() || pair.0[1].matches == 0);
        let index = |side: usize| -> Result<_> {
            let (run, is_constant) = (shared.runs[side], shared.constant_side() == Some(side));
            let matches = (any_paired && !is_constant).then(|| run.index(Table::Matches)).transpose()?;
            Ok((matches, (any_unpaired || is_constant).then(|| run.index(Table::Stats)).transpose()?))
        };
        let (a, b) = rayon::join(|| index(0), || index(1));
        let (a, b) = (a?, b?);
        Ok(Self { matches: [a.0, b.0], stats: [a.1, b.1] })
    }
}

/// A reader of one table, with its index. `None` if no pair needs that table.
type Cursor<'a> = Option<(&'a Index<'a>, Reader<'a>)>;

/// Reads the points of one side.
struct Side<'a> {
    matches: Cursor<'a>,
    stats: Cursor<'a>,
    /// Each shared metric's column in this run.
    columns: Vec<usize>,
    /// How many rows of the point are still to be read.
    rows_left: u32,
    /// Whether the row last read belongs to a later block.
    is_row_pending: bool,
    /// A row for each seed of the block, and a column for each shared metric.
    values: Vec<f64>,
    /// For each seed of the block, whether its match has a row.
    is_played: Vec<bool>,
}

impl Side<'_> {
    fn start_point(&mut self, played: PlayedPoint) -> Result<()> {
        self.rows_left = played.matches;
        self.is_row_pending = false;
        let (index, rows) = self.matches.as_mut().expect("matches.csv is indexed if any pair needs it");
        if played.matches > 0 { index.seek(rows, played.point) } else { Ok(()) }
    }

    /// Reads the matches of `seeds` seeds from `first_seed`. A failed match leaves a gap.
    fn read_block(&mut self, first_seed: u64, seeds: usize) -> Result<()> {
        let (_, rows) = self.matches.as_mut().expect("the point was started");
        let width = self.columns.len();
        self.values.resize(seeds * width, f64::NAN);
        self.is_played.clear();
        self.is_played.resize(seeds, false);
        while self.is_row_pending || self.rows_left > 0 {
            if !self.is_row_pending {
                rows.next()?;
                self.rows_left -= 1;
            }
            let row = rows.last();
            let nth = row.count().checked_sub(first_seed).map(|nth| nth as usize);
            self.is_row_pending = nth.is_some_and(|nth| nth >= seeds);
            match nth {
                Some(_) if self.is_row_pending => break,
                Some(nth) => {
                    self.is_played[nth] = true;
                    let values = self.values[nth * width..].iter_mut();
                    values.zip(&self.columns).for_each(|(value, &column)| *value = row.metric(column));
                }
                // The row is of a seed before those that both sides played.
                None => {}
            }
        }
        Ok(())
    }

    /// Fills a block with the one match of a run that is the same on every seed.
    fn fill_block(&mut self, stats: &[Stats], seeds: usize) {
        self.values = stats.iter().map(|stats| stats.mean).collect::<Vec<_>>().repeat(seeds);
        self.is_played = vec![stats[0].n + stats[0].missing > 0; seeds];
    }

    /// Each shared metric's statistics at a point.
    fn read_stats(&mut self, point: u32) -> Result<Vec<Stats>> {
        let (index, rows) = self.stats.as_mut().expect("stats.csv is indexed if any pair needs it");
        index.seek(rows, point)?;
        let all = rows.next_stats()?.unwrap_or_default();
        Ok(self.columns.iter().map(|&column| all[column]).collect())
    }

    /// The axes' cells at a point that has just been measured.
    fn cells(&mut self, played: PlayedPoint, read_matches: bool) -> Result<Vec<String>> {
        let has_row = read_matches && played.matches > 0;
        if read_matches && !has_row {
            self.read_stats(played.point)?;
        }
        let cursor = if has_row { &self.matches } else { &self.stats };
        Ok(cursor.iter().flat_map(|(_, rows)| rows.last().cells()).map(Into::into).collect())
    }
}

/// Measures one pair after another. Pairs in the order of both files are read without a seek.
pub(super) struct Measurer<'a> {
    shared: &'a Shared<'a>,
    sides: [Side<'a>; 2],
}

/// What was found at one pair of points.
pub(super) struct MeasuredPair {
    /// B's cells for the axes.
    pub cells: Vec<String>,
    pub is_paired: bool,
    /// One for each quantity.
    pub differences: Vec<Difference>,
}

impl<'a> Measurer<'a> {
    pub fn new(shared: &'a Shared<'a>, indexes: &'a Indexes<'a>) -> Result<Self> {
        let cursor =
            |index: &'a Option<Index>| index.as_ref().map(|index| index.reader().map(|rows| (index, rows))).transpose();
        let side = |side: usize| -> Result<Side> {
            Ok(Side {
                matches: cursor(&indexes.matches[side])?,
                stats: cursor(&indexes.stats[side])?,
                columns: shared.metrics.iter().map(|columns| columns[side]).collect(),
                rows_left: 0,
                is_row_pending: false,
                values: Vec::new(),
                is_played: Vec::new(),
            })
        };
        Ok(Self { shared, sides: [side(0)?, side(1)?] })
    }

    /// Measures some `quantities` of the shared metrics, each with whether it is a share.
    pub fn measure(&mut self, pair: &Pair, quantities: &[(Quantity, bool)]) -> Result<MeasuredPair> {
        let is_paired = !self.shared.seeds(pair).is_empty();
        let differences = if is_paired { self.paired(pair, quantities)? } else { self.unpaired(pair, quantities)? };
        let cells = self.sides[1].cells(pair.0[1], is_paired && self.shared.constant_side() != Some(1))?;
        Ok(MeasuredPair { cells, is_paired, differences })
    }

    fn paired(&mut self, pair: &Pair, quantities: &[(Quantity, bool)]) -> Result<Vec<Difference>> {
        let mut constants = [None, None];
        for (nth, side) in self.sides.iter_mut().enumerate() {
            if self.shared.constant_side() == Some(nth) {
                constants[nth] = Some(side.read_stats(pair.0[nth].point)?);
            } else {
                side.start_point(pair.0[nth])?;
            }
        }
        let (width, seeds) = (self.shared.metrics.len(), self.shared.seeds(pair));
        let (block, mut sums) = (VALUES_PER_BLOCK / width, vec![Paired::default(); quantities.len()]);
        let [a, b] = &mut self.sides;
        for first_seed in seeds.clone().step_by(block) {
            let count = block.min((seeds.end - first_seed) as usize);
            let read = |side: &mut Side, nth: usize| match &constants[nth] {
                Some(stats) => {
                    side.fill_block(stats, count);
                    Ok(())
                }
                None => side.read_block(first_seed, count),
            };
            let (first, second) = if count < FEWEST_READ_IN_PARALLEL {
                (read(a, 0), read(b, 1))
            } else {
                rayon::join(|| read(a, 0), || read(b, 1))
            };
            first.and(second)?;
            for nth in (0..count).filter(|&nth| a.is_played[nth] && b.is_played[nth]) {
                let [a, b] = [&*a, &*b].map(|side| &side.values[nth * width..][..width]);
                for (sum, (quantity, _)) in sums.iter_mut().zip(quantities) {
                    sum.add(quantity.of_match(a[quantity.metric]), quantity.of_match(b[quantity.metric]));
                }
            }
        }
        Ok(sums.iter().map(Paired::difference).collect())
    }

    fn unpaired(&mut self, pair: &Pair, quantities: &[(Quantity, bool)]) -> Result<Vec<Difference>> {
        let stats = [self.sides[0].read_stats(pair.0[0].point)?, self.sides[1].read_stats(pair.0[1].point)?];
        let difference = |&(quantity, is_share): &(Quantity, bool)| {
            let mut samples = [0, 1].map(|side| quantity.sample(&stats[side][quantity.metric]));
            if let Some(side) = self.shared.constant_side().filter(|&side| samples[side].n > 0) {
                // Its one match stands for as many as the other side has.
                samples[side] = Sample { n: samples[1 - side].n, sd: 0.0, ..samples[side] };
            }
            Difference::unpaired(samples[0], samples[1], is_share)
        };
        Ok(quantities.iter().map(difference).collect())
    }
}
