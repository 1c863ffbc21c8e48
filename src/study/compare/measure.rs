//! Reads one point from each of two runs, and measures how its metrics differ.

use super::pairs::Pair;
use super::{Comparison, Quantity};
use crate::error::Result;
use crate::results::read::{Index, Reader};
use crate::results::{Results, Table};
use crate::stats::Stats;
use crate::stats::difference::{Difference, Paired, Sample};

/// How many values of each run are held at once.
const BLOCK_VALUES: usize = 1 << 16;
/// Fewer matches than this are not worth waking a second thread for.
const FEWEST_SHARED: usize = 1000;

/// One table of both runs.
pub(super) struct Indexes<'a>([Index<'a>; 2]);

impl<'a> Indexes<'a> {
    pub fn new(runs: &'a [Results; 2], table: Table) -> Result<Self> {
        let (a, b) = rayon::join(|| runs[0].index(table), || runs[1].index(table));
        Ok(Self([a?, b?]))
    }

    fn sides(&self) -> Result<[Side<'_>; 2]> {
        let side = |index| Ok(Side { rows: Index::reader(index)?, index, values: Vec::new() });
        crate::error::both(side(&self.0[0]), side(&self.0[1])).map(Into::into)
    }
}

/// One run's place in a table.
struct Side<'a> {
    index: &'a Index<'a>,
    rows: Reader<'a>,
    /// A row a match, and a column a shared metric.
    values: Vec<f64>,
}

impl Side<'_> {
    /// Reads the next `matches` from `first_seed` on.
    fn read_block(
        &mut self,
        first_seed: u64,
        matches: usize,
        columns: impl Iterator<Item = usize> + Clone,
    ) -> Result<()> {
        let mut left = matches;
        self.values.clear();
        while left > 0
            && let Some(row) = self.rows.next()?
        {
            if left < matches || row.count() >= first_seed {
                self.values.extend(columns.clone().map(|column| row.metric(column)));
                left -= 1;
            }
        }
        Ok(())
    }

    fn read_stats(&mut self, metrics: usize) -> Result<Vec<Stats>> {
        (0..metrics).map(|_| self.rows.next().map(drop).map(|()| self.rows.last().stats())).collect()
    }
}

/// Measures one pair after another. Pairs in the order of both files are read without a seek.
pub(super) struct Measurer<'a> {
    comparison: &'a Comparison<'a>,
    matches: Option<[Side<'a>; 2]>,
    stats: Option<[Side<'a>; 2]>,
}

/// What was found at one pair of points.
pub(super) struct Measured {
    /// The second run's cells for the axes.
    pub cells: Vec<String>,
    pub is_paired: bool,
    /// One for each quantity.
    pub differences: Vec<Difference>,
}

impl<'a> Measurer<'a> {
    pub fn new(comparison: &'a Comparison<'a>) -> Result<Self> {
        let [matches, stats] =
            [&comparison.matches, &comparison.stats].map(|table| table.as_ref().map(Indexes::sides).transpose());
        Ok(Self { comparison, matches: matches?, stats: stats? })
    }

    pub fn measure(&mut self, pair: &Pair) -> Result<Measured> {
        let is_paired = !pair.seeds(self.comparison.runs).is_empty();
        let sides = if is_paired { &mut self.matches } else { &mut self.stats };
        let sides = sides.as_mut().expect("a table is indexed if any pair needs it");
        for (side, point) in sides.iter_mut().zip(pair.points) {
            side.index.seek(&mut side.rows, point)?;
        }
        let differences =
            if is_paired { paired(self.comparison, sides, pair)? } else { unpaired(self.comparison, sides)? };
        Ok(Measured { cells: sides[1].rows.last().cells().map(Into::into).collect(), is_paired, differences })
    }
}

fn paired(comparison: &Comparison, [a, b]: &mut [Side; 2], pair: &Pair) -> Result<Vec<Difference>> {
    let (metrics, seeds) = (&comparison.shared.metrics, pair.seeds(comparison.runs));
    let mut sums = vec![Paired::default(); comparison.quantities.len()];
    let block = BLOCK_VALUES / metrics.len();
    for first_seed in seeds.clone().step_by(block) {
        let matches = block.min((seeds.end - first_seed) as usize);
        let read = |side: &mut Side, nth: usize| {
            side.read_block(first_seed, matches, metrics.iter().map(|columns| columns[nth]))
        };
        let (first, second) =
            if matches < FEWEST_SHARED { (read(a, 0), read(b, 1)) } else { rayon::join(|| read(a, 0), || read(b, 1)) };
        first.and(second)?;
        for (a, b) in a.values.chunks_exact(metrics.len()).zip(b.values.chunks_exact(metrics.len())) {
            for (sum, &Quantity { metric, of_missing, .. }) in sums.iter_mut().zip(&comparison.quantities) {
                let [a, b] = [a[metric], b[metric]].map(|value| if of_missing { value.is_nan().into() } else { value });
                sum.add(a, b);
            }
        }
    }
    Ok(sums.iter().map(Paired::difference).collect())
}

fn unpaired(comparison: &Comparison, [a, b]: &mut [Side; 2]) -> Result<Vec<Difference>> {
    let [in_a, in_b] = comparison.runs.each_ref().map(|run| run.sweep.metrics.len());
    let stats = [a.read_stats(in_a)?, b.read_stats(in_b)?];
    let differences = comparison.quantities.iter().map(|quantity| {
        let [a, b] = [0, 1].map(|side| match stats[side][comparison.shared.metrics[quantity.metric][side]] {
            stats if quantity.of_missing => Sample::of_share(stats.missing_share(), stats.n + stats.missing),
            Stats { n, mean, sd, .. } => Sample { n, mean, sd },
        });
        Difference::unpaired(a, b, quantity.is_share)
    });
    Ok(differences.collect())
}
