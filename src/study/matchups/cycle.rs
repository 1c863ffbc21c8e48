//! Finds contestants that beat each other in a circle.

use std::collections::VecDeque;

/// A shortest cycle among `count` contestants, in which each beats the next and the last beats the first.
///
/// `margin(a, b)` is how far `a` beats `b`, if it clearly does. Wide margins are preferred.
pub(crate) fn find_cycle(count: usize, margin: impl Fn(usize, usize) -> Option<f64>) -> Option<Vec<usize>> {
    let wins_of = |winner: usize| {
        let others = (0..count).filter(|loser| *loser != winner);
        let mut wins: Vec<(usize, f64)> = others.filter_map(|loser| Some((loser, margin(winner, loser)?))).collect();
        wins.sort_by(|a, b| b.1.total_cmp(&a.1));
        wins
    };
    let wins: Vec<_> = (0..count).map(wins_of).collect();
    let cycles = (0..count).filter_map(|start| shortest_cycle_from(start, &wins));
    let best = cycles.min_by(|(a, a_margin), (b, b_margin)| a.len().cmp(&b.len()).then(b_margin.total_cmp(a_margin)));
    best.map(|(cycle, _)| cycle)
}

/// A shortest cycle through `start`, found by breadth-first search, and the narrowest margin in it.
fn shortest_cycle_from(start: usize, wins: &[Vec<(usize, f64)>]) -> Option<(Vec<usize>, f64)> {
    let mut beaten_by = vec![None; wins.len()];
    let mut queue = VecDeque::from([(start, f64::INFINITY)]);
    while let Some((winner, narrowest)) = queue.pop_front() {
        for &(loser, margin) in &wins[winner] {
            if loser == start {
                let mut cycle: Vec<usize> = std::iter::successors(Some(winner), |at| beaten_by[*at]).collect();
                cycle.reverse();
                return Some((cycle, narrowest.min(margin)));
            } else if beaten_by[loser].is_none() {
                beaten_by[loser] = Some(winner);
                queue.push_back((loser, narrowest.min(margin)));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycle_in(wins: &[[usize; 2]]) -> Option<Vec<usize>> {
        find_cycle(5, |winner, loser| wins.contains(&[winner, loser]).then_some(0.1))
    }

    #[test]
    fn the_shortest_cycle_is_found() {
        assert_eq!(cycle_in(&[[0, 1], [1, 2], [0, 2], [2, 3]]), None);
        assert_eq!(cycle_in(&[[0, 1], [1, 2], [2, 3], [3, 0]]), Some(vec![0, 1, 2, 3]));
        assert_eq!(cycle_in(&[[0, 1], [1, 2], [2, 3], [3, 0], [3, 1]]), Some(vec![1, 2, 3]));
    }
}
