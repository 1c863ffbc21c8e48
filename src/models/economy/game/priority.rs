//! A priority queue that is quick when it is short, and still logarithmic when it is long.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The most entries that are kept sorted.
const MOST_SORTED: usize = 32;

/// Gives its least entry first. Taking from a sorted list has none of the unpredictable branches of taking from a heap,
/// so only the entries that do not fit in a short list go to a heap.
#[derive(Debug, Default)]
pub struct PriorityQueue<T: Ord> {
    /// The least entries, in falling order. It is empty only if `rest` is.
    sorted: Vec<T>,
    rest: BinaryHeap<Reverse<T>>,
}

impl<T: Ord + Copy> PriorityQueue<T> {
    pub fn clear(&mut self) {
        self.sorted.clear();
        self.rest.clear();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    #[inline(always)]
    pub fn least(&self) -> Option<T> {
        self.sorted.last().copied()
    }

    #[inline(always)]
    pub fn push(&mut self, entry: T) {
        if self.rest.peek().is_some_and(|&Reverse(least_of_rest)| entry > least_of_rest) {
            return self.rest.push(Reverse(entry));
        }
        let mut place = self.sorted.len();
        self.sorted.push(entry);
        while place > 0 && self.sorted[place - 1] < entry {
            self.sorted[place] = self.sorted[place - 1];
            place -= 1;
        }
        self.sorted[place] = entry;
        if self.sorted.len() > MOST_SORTED {
            self.rest.push(Reverse(self.sorted.remove(0)));
        }
    }

    /// Removes the least entry.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.sorted.pop();
        if self.sorted.is_empty()
            && let Some(Reverse(next)) = self.rest.pop()
        {
            self.sorted.push(next);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Stream;

    #[test]
    fn it_agrees_with_a_heap_as_it_grows_long_and_empties_again() {
        let mut stream = Stream::new(1, "test");
        let (mut queue, mut heap) = (PriorityQueue::default(), BinaryHeap::new());
        for step in 0..10_000 {
            let pushes_in_ten = if step % 1000 < 400 { 8 } else { 2 };
            if stream.bits() % 10 < pushes_in_ten {
                let entry = stream.bits() % 200;
                queue.push(entry);
                heap.push(Reverse(entry));
            } else {
                queue.pop();
                heap.pop();
            }
            assert_eq!(queue.least().map(Reverse), heap.peek().copied(), "step {step}");
        }
    }
}
