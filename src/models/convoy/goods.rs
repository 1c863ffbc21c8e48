//! Amounts of several resources: a territory's stock, or a convoy's load.

/// Two amounts, or two distances, this close are equal.
pub(crate) const EPSILON: f64 = 1e-9;

/// Amounts by resource, in the resources' name order. It lists only those that it has held.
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

    /// Fills an empty `load` from these, in name order, up to `room`.
    pub fn fill(&mut self, load: &mut Self, mut room: f64) {
        for (resource, amount) in &mut self.0 {
            if *amount > 0.0 && room > EPSILON {
                let taken = take_from(amount, room);
                room -= taken;
                load.0.push((*resource, taken));
            }
        }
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
