//! Which points tie, and which options are dominated. That takes each seed's value, so the page cannot work it out.

use serde::Serialize;

use crate::study::findings::Findings;
use crate::study::matrix::{Dominated, Highlight, Matrix};
use crate::study::ranking::Ties;

/// One matrix's dominated options. They hold while all its points are in view.
#[derive(Serialize)]
pub(super) struct Dominance {
    /// Numbered from 1.
    points: Vec<u32>,
    groups: Vec<DominatedGroup>,
}

/// Levels of one axis that the level `by` dominates.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DominatedGroup {
    axis: usize,
    /// The matrix's other axis.
    other_axis: usize,
    options: Vec<String>,
    by: String,
    is_sure: bool,
}

impl DominatedGroup {
    fn new(matrix: &Matrix, Dominated { axis, options, by, is_sure }: &Dominated) -> Self {
        let other_axis = if *axis == matrix.row_axis { matrix.column_axis } else { matrix.row_axis };
        Self { axis: *axis, other_axis, options: options.clone(), by: by.clone(), is_sure: *is_sure }
    }
}

/// Lists of points, numbered from 1. In each, the others cannot be told apart from the first.
pub(super) fn ties(findings: &Findings, metric: usize) -> Vec<Vec<u32>> {
    let ends = leaders(findings, metric);
    let mut lists: Vec<Vec<u32>> = ends.map(|ties| [&[ties.leader][..], &ties.tied].concat()).collect();
    for row in matrices(findings, metric).flat_map(|matrix| &matrix.cells) {
        let marked = |mark| row.iter().flatten().filter(move |cell| cell.mark == Some(mark));
        lists.push(
            marked(Highlight::Best).chain(marked(Highlight::TiedWithBest)).map(|cell| cell.measured.point).collect(),
        );
    }
    lists.retain(|list| list.len() > 1);
    lists.iter_mut().flatten().for_each(|point| *point += 1);
    lists
}

pub(super) fn dominance(findings: &Findings, metric: usize) -> Vec<Dominance> {
    let with_dominated = matrices(findings, metric).filter(|matrix| !matrix.dominated.is_empty());
    let describe = |matrix: &Matrix| Dominance {
        points: matrix.played().map(|cell| cell.measured.point + 1).collect(),
        groups: matrix.dominated.iter().map(|dominated| DominatedGroup::new(matrix, dominated)).collect(),
    };
    with_dominated.map(describe).collect()
}

/// The ties at the ends of a metric's ranking.
pub(super) fn leaders(findings: &Findings, metric: usize) -> impl Iterator<Item = &Ties> {
    let rankings = findings.headlines.iter().filter(move |ranking| ranking.metric == metric);
    rankings.flat_map(|ranking| [&ranking.highest, &ranking.lowest]).flatten()
}

fn matrices(findings: &Findings, metric: usize) -> impl Iterator<Item = &Matrix> {
    findings.matrices.iter().filter(move |matrix| matrix.metric == metric)
}
