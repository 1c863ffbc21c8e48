//! The simplex method on a dense tableau.
//!
//! A general solver would do, but one table takes hundreds of small dense programs, and the equilibrium of greatest
//! entropy needs the whole optimal face, not one vertex. The arithmetic is done in a fixed order with no fused
//! operations, so every CPU takes the same pivots.

/// A value, a gain or a coefficient this near to zero is zero.
pub(super) const TOLERANCE: f64 = 1e-9;
/// The smallest coefficient to pivot on. A smaller one would magnify rounding errors past [`TOLERANCE`].
const SMALLEST_PIVOT: f64 = 1e-7;
/// A search that takes more pivots than this for each row is going in circles, through rounding.
const MOST_PIVOTS_PER_ROW: usize = 200;

/// A polytope of variables that are all at least 0, seen from one vertex.
///
/// The variables of the columns are 0 at the vertex. That of a row is `value - coefficients · columns`.
pub(super) struct Tableau {
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
    /// How many variables there are, counting those that have been fixed at 0.
    variables: usize,
}

pub(super) struct Row {
    pub variable: usize,
    value: f64,
    pub coefficients: Vec<f64>,
}

pub(super) struct Column {
    pub variable: usize,
    /// How fast the objective rises with the variable.
    gain: f64,
}

impl Tableau {
    /// The polytope `matrix · x <= limit` for a square matrix, from the vertex x = 0.
    ///
    /// The first variables are x. After them comes the slack of each row.
    pub fn new(matrix: impl ExactSizeIterator<Item = Vec<f64>>, limit: f64) -> Self {
        let size = matrix.len();
        let row = |(index, coefficients)| Row { variable: size + index, value: limit, coefficients };
        Self {
            rows: matrix.enumerate().map(row).collect(),
            columns: (0..size).map(|variable| Column { variable, gain: 0.0 }).collect(),
            variables: 2 * size,
        }
    }

    /// The value of every variable at the vertex.
    pub fn vertex(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.variables];
        for row in self.rows.iter().filter(|row| row.value > TOLERANCE) {
            values[row.variable] = row.value;
        }
        values
    }

    /// Moves to a vertex at which the sum of some variables is greatest. `None` if rounding prevents it.
    pub fn maximise_sum(&mut self, is_summed: impl Fn(usize) -> bool) -> Option<()> {
        for column in &mut self.columns {
            column.gain = is_summed(column.variable).into();
        }
        for row in self.rows.iter().filter(|row| is_summed(row.variable)) {
            self.columns.iter_mut().zip(&row.coefficients).for_each(|(column, cell)| column.gain -= cell);
        }
        let mut squared_lengths = vec![1.0; self.columns.len()];
        let mut stalled_pivots = 0;
        for _ in 0..MOST_PIVOTS_PER_ROW * self.rows.len() {
            // Bland's rule, which always takes the lowest variable, is slow but cannot cycle.
            let uses_bland = stalled_pivots > self.rows.len();
            let Some(column) = self.entering_column(&squared_lengths, uses_bland) else { return Some(()) };
            let row = self.leaving_row(column, uses_bland)?;
            stalled_pivots = if self.rows[row].value > TOLERANCE { 0 } else { stalled_pivots + 1 };
            squared_lengths = self.pivot(row, column);
        }
        None
    }

    /// The column that enters the basis, by the steepest-edge rule. `None` at the optimum, where no edge rises.
    fn entering_column(&self, squared_lengths: &[f64], uses_bland: bool) -> Option<usize> {
        let rising = self.columns.iter().enumerate().filter(|(_, column)| column.gain > TOLERANCE);
        if uses_bland {
            return rising.min_by_key(|(_, column)| column.variable).map(|(index, _)| index);
        }
        let slopes = rising.map(|(index, column)| (index, column.gain * column.gain / squared_lengths[index]));
        slopes.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// The ratio test: the row that first reaches 0 as a column rises. Of those that tie, the largest pivot is the most
    /// accurate.
    fn leaving_row(&self, column: usize, uses_bland: bool) -> Option<usize> {
        let falling = || self.rows.iter().enumerate().filter(|(_, row)| row.coefficients[column] > SMALLEST_PIVOT);
        let reach = |row: &Row, margin: f64| (row.value.max(0.0) + margin) / row.coefficients[column];
        let furthest = falling().map(|(_, row)| reach(row, TOLERANCE / 1000.0)).min_by(f64::total_cmp)?;
        let tied = falling().filter(|(_, row)| reach(row, 0.0) <= furthest);
        let chosen = if uses_bland {
            tied.min_by_key(|(_, row)| row.variable)
        } else {
            tied.max_by(|(_, a), (_, b)| a.coefficients[column].total_cmp(&b.coefficients[column]))
        };
        chosen.map(|(index, _)| index)
    }

    /// Swaps the variables of a row and a column. Returns the squared length of each edge from the new vertex.
    fn pivot(&mut self, row: usize, column: usize) -> Vec<f64> {
        let mut coefficients = std::mem::take(&mut self.rows[row].coefficients);
        let pivot = std::mem::replace(&mut coefficients[column], 1.0);
        coefficients.iter_mut().for_each(|cell| *cell /= pivot);
        let value = self.rows[row].value / pivot;

        let mut squared_lengths: Vec<f64> = coefficients.iter().map(|cell| 1.0 + cell * cell).collect();
        for (_, other) in self.rows.iter_mut().enumerate().filter(|(index, _)| *index != row) {
            let factor = std::mem::take(&mut other.coefficients[column]);
            other.value -= factor * value;
            for ((cell, pivot_cell), length) in
                other.coefficients.iter_mut().zip(&coefficients).zip(&mut squared_lengths)
            {
                *cell -= factor * pivot_cell;
                *length += *cell * *cell;
            }
        }
        let gain = std::mem::take(&mut self.columns[column].gain);
        self.columns.iter_mut().zip(&coefficients).for_each(|(other, cell)| other.gain -= gain * cell);

        let variable = std::mem::replace(&mut self.columns[column].variable, self.rows[row].variable);
        self.rows[row] = Row { variable, value, coefficients };
        squared_lengths
    }

    /// After [`Self::maximise_sum`], shrinks the polytope to the face on which that sum is greatest.
    pub fn keep_optimal_face(&mut self) {
        self.remove_columns(|column| column.gain < -TOLERANCE);
    }

    /// Removes variables that are 0 all over the polytope, so that every remaining direction has room to move in.
    pub fn remove_zero_variables(&mut self, is_zero: impl Fn(usize) -> bool) {
        self.remove_columns(|column| is_zero(column.variable));
        for row in 0..self.rows.len() {
            let sizes = self.rows[row].coefficients.iter().map(|cell| cell.abs()).enumerate();
            if is_zero(self.rows[row].variable)
                && let Some((column, size)) = sizes.max_by(|a, b| a.1.total_cmp(&b.1))
                && size > SMALLEST_PIVOT
            {
                self.pivot(row, column);
                self.remove_columns(|column| is_zero(column.variable));
            }
        }
        self.rows.retain(|row| !is_zero(row.variable));
    }

    /// Fixes the variables of some columns at 0.
    fn remove_columns(&mut self, is_removed: impl Fn(&Column) -> bool) {
        for row in &mut self.rows {
            let mut columns = self.columns.iter();
            row.coefficients.retain(|_| !columns.next().is_some_and(&is_removed));
        }
        self.columns.retain(|column| !is_removed(column));
    }
}
