//! A limited number of places, such as a depot's docks, and the harvesters that wait for one.

use std::collections::VecDeque;

use super::harvester::{Harvester, Task};

#[derive(Debug, Default)]
pub struct Queue {
    places_taken: u32,
    /// Harvesters by their indices, in order of arrival.
    waiting: VecDeque<usize>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.places_taken = 0;
        self.waiting.clear();
    }

    /// Gives a harvester a place and returns true, unless `limit` are taken. Then it joins the queue.
    #[inline]
    pub fn enter(&mut self, harvester: usize, limit: Option<u32>) -> bool {
        let has_place = limit.is_none_or(|limit| self.places_taken < limit);
        if has_place {
            self.places_taken += 1;
        } else {
            self.waiting.push_back(harvester);
        }
        has_place
    }

    /// Takes a harvester out of the queue or its place. Returns the harvester that gets the place, if one does.
    #[inline(always)]
    pub fn leave(&mut self, harvester: &Harvester) -> Option<usize> {
        if matches!(harvester.task, Task::QueueingAtTile | Task::QueueingAtDepot(_))
            && let Some(position) = self.waiting.iter().position(|&other| other == harvester.index)
        {
            self.waiting.remove(position);
            return None;
        }
        if self.waiting.is_empty() {
            self.places_taken -= 1;
            return None;
        }
        self.waiting.pop_front()
    }
}
