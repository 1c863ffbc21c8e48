//! Random numbers that are the same on every machine and in every version.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// One named stream of a match's random numbers.
///
/// Give each concern, such as aiming or spawning, its own stream. A parameter that changes how many numbers one stream
/// draws then leaves the others as they were, so two points played on the same seed differ by less noise.
#[derive(Debug, Clone)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// The stream called `name` in the match played on `seed`.
    #[inline]
    pub fn new(seed: u64, name: &str) -> Self {
        Self::from_hash(seed, Self::hash(name))
    }

    /// The FNV-1a hash of a stream's name. As a constant, it spares a short match from hashing the name each time.
    #[inline]
    pub(crate) const fn hash(name: &str) -> u64 {
        let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
        let mut bytes = name.as_bytes();
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u64).wrapping_mul(0x0000_0100_0000_01b3);
            bytes = rest;
        }
        hash
    }

    /// [`Self::new`], given the [`Self::hash`] of the name.
    #[inline]
    pub(crate) fn from_hash(seed: u64, name_hash: u64) -> Self {
        // This is the library's `seed_from_u64`, written out so that it can be inlined.
        let mut mixer = SplitMix64::from_seed((seed ^ name_hash).to_le_bytes());
        let mut state = [0; 32];
        state.as_chunks_mut().0.fill_with(|| mixer.next_u64().to_le_bytes());
        Self(Xoshiro256PlusPlus::from_seed(state))
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform from 0 up to, but not including, 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform between `low` and `high`.
    #[inline]
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// A whole number from 0 up to, but not including, `bound`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.bits()) * u128::from(bound)) >> 64) as u32
    }

    /// True with this probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// Puts `items` in a uniformly random order, by the Fisher–Yates shuffle.
    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }

    /// Uniform within the unit circle, and never its centre.
    #[inline]
    pub(crate) fn in_disc(&mut self) -> [f64; 2] {
        loop {
            let [x, y] = [self.between(-1.0, 1.0), self.between(-1.0, 1.0)];
            if (f64::MIN_POSITIVE..1.0).contains(&(x * x + y * y)) {
                return [x, y];
            }
        }
    }

    /// Two independent draws from the standard normal distribution, by Marsaglia's polar method.
    #[inline]
    pub fn normal_pair(&mut self) -> [f64; 2] {
        let [x, y] = self.in_disc();
        let square = x * x + y * y;
        let scale = (-2.0 * libm::log(square) / square).sqrt();
        [x * scale, y * scale]
    }
}
