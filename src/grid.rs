//! Converts between a point's index in a sweep and its level on each axis.
//!
//! A grid has a point for every combination of levels, and the last axis varies fastest. Points and levels count from
//! 0. With axes of 2 and 3 levels, point 4 has the levels 1 and 1.

#[derive(Debug, Clone, Default)]
pub(crate) struct Grid(Vec<GridAxis>);

/// One axis of a grid, which is enough to find a point's level on it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GridAxis {
    pub levels: u32,
    /// How far apart two points are that differ by one level on this axis: the product of the later axes' numbers of
    /// levels.
    pub stride: u32,
}

impl GridAxis {
    #[inline]
    pub fn level(self, point: u32) -> u32 {
        point / self.stride % self.levels
    }

    /// The point that differs from `point` only in having `level` on this axis.
    pub fn with_level(self, point: u32, level: u32) -> u32 {
        point - self.level(point) * self.stride + level * self.stride
    }
}

impl Grid {
    /// The grid of axes that have these numbers of levels. Their product must fit in a `u32`.
    pub fn new(levels: impl DoubleEndedIterator<Item = u32>) -> Self {
        let cross =
            |points: &mut u32, levels| Some(GridAxis { levels, stride: std::mem::replace(points, *points * levels) });
        let mut axes: Vec<_> = levels.rev().scan(1, cross).collect();
        axes.reverse();
        Self(axes)
    }

    #[inline]
    pub fn axis(&self, axis: usize) -> GridAxis {
        self.0[axis]
    }

    /// A point's level on each axis.
    pub fn levels(&self, point: u32) -> impl Iterator<Item = u32> {
        self.0.iter().map(move |axis| axis.level(point))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_axis_varies_fastest() {
        let grid = Grid::new([2, 3, 4].into_iter());
        assert_eq!(grid.levels(17).collect::<Vec<_>>(), [1, 1, 1]);
        assert_eq!(grid.levels(23).collect::<Vec<_>>(), [1, 2, 3]);
        assert_eq!([0, 1, 2].map(|level| grid.axis(1).with_level(17, level)), [13, 17, 21]);
    }
}
