//! The event queue of the models that jump from event to event. It holds one time for each actor: its next turn.

/// A tick, frame or second of a match.
pub type Tick = u64;

const ACTOR_BITS: u32 = 24;
/// Later than any match ends.
pub const NEVER: Tick = u64::MAX >> ACTOR_BITS;

/// A tick and an actor, packed into one number. Turns sort by tick, and within a tick by actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(u64);

impl Turn {
    #[inline(always)]
    pub fn new(tick: Tick, actor: usize) -> Self {
        Self(tick << ACTOR_BITS | actor as u64)
    }

    #[inline(always)]
    pub fn tick(self) -> Tick {
        self.0 >> ACTOR_BITS
    }

    #[inline(always)]
    pub fn actor(self) -> usize {
        (self.0 % (1 << ACTOR_BITS)) as usize
    }

    /// The first tick in which a turn of `actor` would come after this turn.
    #[inline(always)]
    pub fn first_tick_after(self, actor: usize) -> Tick {
        self.tick() + Tick::from(actor < self.actor())
    }
}

/// Each actor's next turn, in a tournament tree. The second half of the array has a leaf for each actor. In the first
/// half, node `n` holds the earlier of nodes `2n` and `2n + 1`, so node 1 is the earliest of all. Changing a turn
/// updates the path from its leaf to the root, with no branch to mispredict.
///
/// Two sizes are special cases, for speed. With 8 nodes (up to four actors), the leaves are compared directly and the
/// first half is unused. With 16 nodes, the length is written as a constant so that the compiler unrolls the loops.
#[derive(Debug, Default)]
pub struct Agenda(Vec<Turn>);

impl Agenda {
    /// Makes room for some actors, with no turns.
    pub fn reset(&mut self, actors: usize) {
        self.0.clear();
        self.0.resize(2 * actors.max(4).next_power_of_two(), Turn::new(NEVER, 0));
    }

    /// The earliest turn of all.
    #[inline(always)]
    pub fn next(&self) -> Turn {
        match self.0[..] {
            [_, _, _, _, a, b, c, d] => Turn(a.0.min(b.0).min(c.0.min(d.0))),
            _ => self.0[1],
        }
    }

    /// The earliest turn of any actor but this one.
    #[inline(always)]
    pub fn rival(&self, actor: usize) -> Turn {
        match self.0.len() {
            8 => {
                let other = |flip: usize| self.0[4 + ((actor ^ flip) % 4)].0;
                Turn(other(1).min(other(2)).min(other(3)))
            }
            16 => earliest_other(&self.0[..16], actor % 8),
            _ => earliest_other(&self.0, actor),
        }
    }

    /// Replaces an actor's next turn.
    #[inline(always)]
    pub fn set(&mut self, actor: usize, tick: impl Into<Tick>) {
        match self.0.len() {
            8 => self.0[4 + actor % 4] = Turn::new(tick.into(), actor),
            16 => update_path(&mut self.0[..16], actor % 8, tick.into()),
            _ => update_path(&mut self.0, actor, tick.into()),
        }
    }
}

/// The earliest of the siblings along the path from an actor's leaf to the root.
#[inline(always)]
fn earliest_other(nodes: &[Turn], actor: usize) -> Turn {
    let leaf = nodes.len() / 2 + actor;
    let mut earliest = u64::MAX;
    for round in 0..nodes.len().trailing_zeros() - 1 {
        earliest = earliest.min(nodes[(leaf >> round) ^ 1].0);
    }
    Turn(earliest)
}

/// Sets an actor's leaf, and recomputes the nodes above it.
#[inline(always)]
fn update_path(nodes: &mut [Turn], actor: usize, tick: Tick) {
    let (leaf, mut winner) = (nodes.len() / 2 + actor, Turn::new(tick, actor));
    for round in 0..nodes.len().trailing_zeros() - 1 {
        nodes[leaf >> round] = winner;
        winner = Turn(winner.0.min(nodes[(leaf >> round) ^ 1].0));
    }
    nodes[1] = winner;
}
