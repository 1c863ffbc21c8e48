//! Quicker forms of `f64::min` and `f64::max`, which compile to one instruction each. They differ from those for NaN:
//! if either argument is NaN, they return the second.

#[inline(always)]
pub(super) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
