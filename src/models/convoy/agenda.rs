//! When each actor next acts.

/// A second that no match reaches.
pub(super) const NEVER: u32 = u32::MAX;

/// One appointment for each of a fixed set of slots. Within a second, lower slots come first.
///
/// It is a tournament tree: the leaves are the slots, and each parent holds the earlier of its two children.
/// Unlike a heap it can move an appointment, so nothing stale piles up.
#[derive(Debug, Default)]
pub(super) struct Agenda(Vec<u64>);

fn key(second: u32, slot: usize) -> u64 {
    u64::from(second) << 32 | slot as u64
}

impl Agenda {
    /// Starts afresh, with at least one slot.
    pub fn reset(&mut self, slots: usize) {
        self.0.clear();
        self.0.resize(2 * slots, u64::MAX);
    }

    /// Moves the appointment of `slot`.
    #[inline]
    pub fn set(&mut self, slot: usize, second: u32) {
        let mut node = self.0.len() / 2 + slot;
        let mut earliest = key(second, slot);
        while node > 1 {
            self.0[node] = earliest;
            earliest = earliest.min(self.0[node ^ 1]);
            node /= 2;
        }
        self.0[1] = earliest;
    }

    /// The earliest appointment, if it comes before that of `slot` in `second` would. It stands until it is moved.
    #[inline]
    pub fn first_before(&self, second: u32, slot: usize) -> Option<(u32, usize)> {
        let first = self.0[1];
        (first < key(second, slot)).then_some(((first >> 32) as u32, first as u32 as usize))
    }
}
