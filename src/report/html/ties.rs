//! What only the seeds can tell, and so the page cannot work out: which points tie, and which options are dominated.

use serde::Serialize;

use crate::report::matrix::dominated;
use crate::study::findings::Findings;
use crate::study::matrix::{Mark, Matrix};
use crate::study::ranking::Ties;

/// The sentences on one matrix's dominated options. They hold while all its points are in view.
#[derive(Serialize)]
pub(super) struct Dominance {
    /// Numbered from 1.
    points: Vec<u32>,
    sentences: Vec<String>,
}

/// Lists of points, numbered from 1. In each, the others cannot be told apart from the first.
pub(super) fn ties(findings: &Findings, metric: usize) -> Vec<Vec<u32>> {
    let ends = leaders(findings, metric);
    let mut lists: Vec<Vec<u32>> = ends.map(|ties| [&[ties.leader][..], &ties.tied].concat()).collect();
    for row in matrices(findings, metric).flat_map(|matrix| &matrix.cells) {
        let marked = |mark| row.iter().flatten().filter(move |cell| cell.mark == Some(mark));
        lists.push(marked(Mark::Best).chain(marked(Mark::TiedWithBest)).map(|cell| cell.measured.point).collect());
    }
    lists.retain(|list| list.len() > 1);
    lists.iter_mut().flatten().for_each(|point| *point += 1);
    lists
}

pub(super) fn dominance(findings: &Findings, metric: usize) -> Vec<Dominance> {
    let with_dominated = matrices(findings, metric).filter(|matrix| !matrix.dominated.is_empty());
    let describe = |matrix: &Matrix| Dominance {
        points: matrix.cells.iter().flatten().flatten().map(|cell| cell.measured.point + 1).collect(),
        sentences: dominated(matrix),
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
