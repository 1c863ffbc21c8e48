//! An outside program's key may appear in only some shards. The merged tables have every shard's columns.

use std::collections::BTreeMap;
use std::io::{self, Read};

use crate::error::{Error, Result};
use crate::external::Columns;
use crate::model::Metric;
use crate::results::Sweep;
use crate::results::partial_tally::PartialTally;
use crate::stats::{Series, Tally};
use crate::{cell, number};

/// The shape of the merged tables.
pub(super) fn union<'a>(shards: impl Iterator<Item = &'a Sweep> + Clone) -> Result<Sweep> {
    let first = shards.clone().next().expect("there is at least one shard");
    let mut sweep = first.clone();
    (sweep.unrepeatable, sweep.failed_matches) = (shards.clone().any(|shard| shard.unrepeatable), 0);
    let Some(old) = first.outside_metrics.clone() else { return Ok(sweep) };

    let own_columns = shards.flat_map(|shard| {
        let metrics = &shard.metrics[shard.outside_metrics.clone().unwrap_or_default()];
        metrics.iter().chain(&shard.categories).chain(&shard.curves)
    });
    let conflict = |name| Error::input(format!("`{name}` has one type in some shards and another in the rest"));
    let Columns { metrics, categories, curves } = Columns::union(own_columns).map_err(conflict)?;
    let new = old.start..old.start + metrics.len();
    sweep.metrics.splice(old.clone(), metrics);
    (sweep.categories, sweep.curves, sweep.outside_metrics) = (categories, curves, Some(new.clone()));

    let column =
        |old: usize| sweep.metrics.iter().position(|metric| metric.name == first.metrics[old].name).unwrap_or_default();
    sweep.precision = first.precision.map(|(metric, within)| (column(metric), within));
    for spared in sweep.axes.iter_mut().flat_map(|axis| &mut axis.spares) {
        *spared = if *spared == old { new.clone() } else { column(spared.start)..column(spared.start) + spared.len() };
    }
    Ok(sweep)
}

/// Where each of the merged columns is in one shard, if it is there.
pub(super) struct ColumnMap<'a> {
    merged: &'a Sweep,
    shard_metrics: usize,
    axis_columns: usize,
    metrics: Vec<Option<usize>>,
    categories: Vec<Option<usize>>,
    curves: Vec<Option<usize>>,
}

impl<'a> ColumnMap<'a> {
    /// None if the shard has just the merged columns.
    pub fn new(shard: &Sweep, merged: &'a Sweep) -> Option<Self> {
        let lists = [
            (&shard.metrics, &merged.metrics),
            (&shard.categories, &merged.categories),
            (&shard.curves, &merged.curves),
        ];
        let names = |list: &[Metric]| list.iter().map(|metric| metric.name.clone()).collect::<Vec<_>>();
        if lists.iter().all(|(own, all)| names(own) == names(all)) {
            return None;
        }
        let [metrics, categories, curves] =
            lists.map(|(own, all)| all.iter().map(|wanted| own.iter().position(|it| it.name == wanted.name)).collect());
        Some(Self {
            merged,
            shard_metrics: shard.metrics.len(),
            axis_columns: shard.columns().count(),
            metrics,
            categories,
            curves,
        })
    }

    /// Gives a shard's tally the merged columns. A metric that the shard lacks was left out of all its replies.
    pub fn rearrange(&self, tally: &mut PartialTally) {
        let left_out = |metric: &Metric| {
            Tally::of(
                tally.seeds.start,
                std::iter::repeat_n(metric.default.unwrap_or(f64::NAN), tally.matches() as usize),
            )
        };
        let tallies = self.metrics.iter().zip(&self.merged.metrics);
        let tallies = tallies
            .map(|(column, metric)| column.map_or_else(|| left_out(metric), |at| tally.tallies[at].clone()))
            .collect();
        tally.tallies = tallies;
        tally.exact = pick::<bool>(&self.metrics, &tally.exact);
        tally.shares = pick::<BTreeMap<_, _>>(&self.categories, &tally.shares);
        tally.series = pick::<Series>(&self.curves, &tally.series);
    }

    /// Hands `take` each of a shard's `rows` of `matches.csv`, with the merged columns. They all start with `prefix`.
    pub fn rewrite(
        &self,
        rows: impl Read,
        prefix: &[u8],
        mut take: impl FnMut(&[u8]) -> Result<()>,
    ) -> io::Result<Result<()>> {
        let (mut reader, mut row) = (csv::ReaderBuilder::new().has_headers(false).from_reader(rows), Vec::new());
        for record in reader.records() {
            let record = record?;
            let own_cell = |nth: usize| record.get(1 + self.axis_columns + nth).unwrap_or_default();
            row.clear();
            row.extend(prefix.iter().chain(own_cell(0).as_bytes()));
            for (column, metric) in self.metrics.iter().zip(&self.merged.metrics) {
                row.push(b',');
                match column {
                    Some(at) => row.extend_from_slice(own_cell(1 + at).as_bytes()),
                    None => number::write(&mut row, metric.default.unwrap_or(f64::NAN)),
                }
            }
            for column in &self.categories {
                row.push(b',');
                cell::write_text(
                    &mut row,
                    column.map_or("", |at| cell::original(own_cell(1 + self.shard_metrics + at))),
                );
            }
            row.push(b'\n');
            if let Err(error) = take(&row) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }
}

fn pick<T: Clone + Default>(columns: &[Option<usize>], items: &[T]) -> Vec<T> {
    columns.iter().map(|column| column.and_then(|at| items.get(at)).cloned().unwrap_or_default()).collect()
}
