//! Where a parameter is in a scenario, and a map that finds the parameters that overlap one.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use crate::params::Name;

/// One parameter of one section, or one cell of a data file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Address {
    /// An index into the scenario's sections, or [`Self::DATA`].
    pub section: usize,
    pub path: Vec<Name>,
}

impl Address {
    /// The `section` of a cell of `[data]`, whose path is a table, a row and a column. No model plays it.
    pub const DATA: usize = usize::MAX;

    pub fn is_data(&self) -> bool {
        self.section == Self::DATA
    }

    /// Whether `other` is this parameter, or a part of it.
    pub fn holds(&self, other: &Self) -> bool {
        self.section == other.section && other.path.starts_with(&self.path)
    }

    /// The keys that lead from this parameter to `inner`, if it holds it.
    pub fn path_to<'a>(&self, inner: &'a Self) -> Option<&'a [Name]> {
        self.holds(inner).then(|| &inner.path[self.path.len()..])
    }

    /// Whether either holds the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.holds(other) || other.holds(self)
    }

    /// The address of what `keys` lead to, inside this parameter.
    pub fn join(&self, keys: &[Name]) -> Self {
        Self { section: self.section, path: [&self.path, keys].concat() }
    }
}

/// Values by address. A search takes logarithmic time, as a scenario may set tens of thousands of parameters.
#[derive(Debug, Clone)]
pub(crate) struct AddressMap<T>(BTreeMap<Address, T>);

pub(crate) type AddressSet = AddressMap<()>;

impl<T> Default for AddressMap<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> AddressMap<T> {
    pub fn insert(&mut self, address: Address, value: T) {
        self.0.insert(address, value);
    }

    pub fn get(&self, address: &Address) -> Option<&T> {
        self.0.get(address)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The addresses, each directly followed by those that it holds.
    pub fn iter(&self) -> impl Iterator<Item = &Address> {
        self.0.keys()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Address, &T) -> bool) {
        self.0.retain(|address, value| keep(address, value));
    }

    /// The entries whose addresses hold `address`, outermost first.
    pub fn holding<'a>(&'a self, address: &Address) -> impl Iterator<Item = (&'a Address, &'a T)> {
        let lengths = if self.is_empty() { 0..0 } else { 0..address.path.len() + 1 };
        lengths.filter_map(|length| {
            self.0.get_key_value(&Address { section: address.section, path: address.path[..length].to_vec() })
        })
    }

    /// The entries whose addresses hold `address`, and then those that it holds.
    pub fn overlapping<'a>(&'a self, address: &Address) -> impl Iterator<Item = (&'a Address, &'a T)> {
        let inside = self.0.range((Excluded(address), Unbounded)).take_while(|(inner, _)| address.holds(inner));
        self.holding(address).chain(inside)
    }

    /// Whether some entry's address is `address`, or a table round it.
    pub fn holds(&self, address: &Address) -> bool {
        self.holding(address).next().is_some()
    }

    pub fn overlaps(&self, address: &Address) -> bool {
        self.overlapping(address).next().is_some()
    }
}

impl FromIterator<Address> for AddressSet {
    fn from_iter<I: IntoIterator<Item = Address>>(addresses: I) -> Self {
        Self(addresses.into_iter().map(|address| (address, ())).collect())
    }
}

impl Extend<Address> for AddressSet {
    fn extend<I: IntoIterator<Item = Address>>(&mut self, addresses: I) {
        self.0.extend(addresses.into_iter().map(|address| (address, ())));
    }
}
