//! Amounts of several resources: a territory's stock, or a convoy's load.

/// Two amounts, or two distances, this close are equal.
pub(crate) const EPSILON: f64 = 1e-9;

/// The order in which a line loads resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Priority {
    /// The one that another model brings to the board, such as a siege's credits.
    Supplied,
    /// Those that the territory's starting `stock` names.
    Listed,
    Other,
}

/// Amounts by resource, in the resources' name order. A resource gets an entry when it is first added, and keeps it
/// even at 0.
#[derive(Debug, Default)]
pub(super) struct Goods(Vec<(usize, f64)>);

impl Goods {
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().copied()
    }

    pub fn total(&self) -> f64 {
        self.iter().fold(0.0, |total, (_, amount)| total + amount)
    }

    pub fn amount(&self, resource: usize) -> f64 {
        self.position(resource).map_or(0.0, |index| self.0[index].1)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn add(&mut self, resource: usize, amount: f64) {
        match self.position(resource) {
            Ok(index) => self.0[index].1 += amount,
            Err(index) => self.0.insert(index, (resource, amount)),
        }
    }

    /// Takes up to `wanted` of a resource, and says how much that was.
    pub fn take(&mut self, resource: usize, wanted: f64) -> f64 {
        self.position(resource).map_or(0.0, |index| take_from(&mut self.0[index].1, wanted))
    }

    /// Fills an empty `load` from these, up to `room`. It takes the resources of each priority in turn, and those of
    /// one priority in proportion to their amounts.
    #[inline]
    pub fn fill(&mut self, load: &mut Self, room: f64, priority_of: impl Fn(usize) -> Priority) {
        match &mut self.0[..] {
            // The usual case, in which there is nothing to choose.
            [(resource, amount)] if *amount > 0.0 && room > EPSILON => {
                load.0.push((*resource, take_from(amount, room)))
            }
            _ => self.fill_by_priority(load, room, priority_of),
        }
    }

    #[inline(never)] // Keeps the code for the usual case small.
    fn fill_by_priority(&mut self, load: &mut Self, mut room: f64, priority_of: impl Fn(usize) -> Priority) {
        for priority in [Priority::Supplied, Priority::Listed, Priority::Other] {
            let is_eligible = |&(resource, amount): &(usize, f64)| amount > 0.0 && priority_of(resource) == priority;
            let held: f64 = self.0.iter().filter(|entry| is_eligible(entry)).map(|(_, amount)| amount).sum();
            if held == 0.0 || room <= EPSILON {
                continue;
            }
            for (resource, amount) in self.0.iter_mut().filter(|entry| is_eligible(entry)) {
                let wanted = if held <= room { *amount } else { room * (*amount / held) };
                load.0.push((*resource, take_from(amount, wanted)));
            }
            room -= held.min(room);
        }
        load.0.sort_unstable_by_key(|&(resource, _)| resource);
    }

    /// Whether it has an entry for a resource, even one of 0.
    pub fn lists(&self, resource: usize) -> bool {
        self.position(resource).is_ok()
    }

    fn position(&self, resource: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&resource, |&(held, _)| held)
    }
}

/// Takes up to `wanted` out of `amount`, and says how much that was.
pub(super) fn take_from(amount: &mut f64, wanted: f64) -> f64 {
    let taken = amount.min(wanted);
    *amount -= taken;
    taken
}
