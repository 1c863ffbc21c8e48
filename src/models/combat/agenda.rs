//! When each alien next needs a turn.

use super::Frame;

/// A tournament tree. Node 1 is the root, and node `n` holds the lesser of nodes `2n` and `2n + 1`.
///
/// An entry is a frame above an alien's index, so turns in the same frame go in the order of spawning.
#[derive(Debug, Default)]
pub(super) struct Agenda(Vec<u64>);

impl Agenda {
    /// Starts with no turn due.
    pub fn reset(&mut self, aliens: usize) {
        self.0.clear();
        self.0.resize(2 * aliens.max(1), u64::MAX);
    }

    /// Moves an alien's next turn to `frame`.
    #[inline]
    pub fn set(&mut self, alien: usize, frame: Frame) {
        let (mut node, mut least) = (self.0.len() / 2 + alien, u64::from(frame) << 32 | alien as u64);
        while node > 1 {
            self.0[node] = least;
            least = least.min(self.0[node ^ 1]);
            node /= 2;
        }
        self.0[1] = least;
    }

    /// The frame of the next turn, and whose it is.
    #[inline]
    pub fn next(&self) -> (Frame, usize) {
        ((self.0[1] >> 32) as Frame, self.0[1] as u32 as usize)
    }
}
