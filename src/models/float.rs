//! `f64::min` and `f64::max` in one instruction each. They need not treat both sides alike: a NaN on the left
//! gives the right.

#[inline(always)]
pub(super) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
