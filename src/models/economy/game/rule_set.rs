//! The sets of rules that the engine is compiled for.
//!
//! The engine has one source, which guards each rule with one of these constants. The compiler drops the rules that
//! are not in a set, so a match does not pay for rules that it cannot meet. Any larger set gives the same match.

pub trait RuleSet {
    /// Whether harvesters take whole tiles and nothing ever waits. A tile is then just a bit.
    const BASIC: bool;
    /// Whether there may be several players.
    const RIVALS: bool;
    /// Whether a search may be narrowed by claims, and by a radius or a limit at each tile unless the set is basic.
    const NARROW_SEARCHES: bool;
}

/// For [`Rules::is_basic`](super::Rules::is_basic).
pub struct Basic;

/// For [`Rules::is_solo`](super::Rules::is_solo).
pub struct Solo;

/// For any match.
pub struct Full;

impl RuleSet for Basic {
    const BASIC: bool = true;
    const RIVALS: bool = false;
    const NARROW_SEARCHES: bool = true;
}

impl RuleSet for Solo {
    const BASIC: bool = false;
    const RIVALS: bool = false;
    const NARROW_SEARCHES: bool = false;
}

impl RuleSet for Full {
    const BASIC: bool = false;
    const RIVALS: bool = true;
    const NARROW_SEARCHES: bool = true;
}
