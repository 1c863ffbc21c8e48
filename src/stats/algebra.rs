//! The little linear algebra that tuning and ratings need. Sums run in a fixed order, so every CPU takes the same steps.

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}

/// A positive definite matrix, as the lower triangle L of L Lᵀ, row after row.
pub(crate) struct Cholesky {
    cells: Vec<f64>,
    size: usize,
}

impl Cholesky {
    /// Asks for each `cell(row, column)` on and below the diagonal.
    pub fn new(size: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let (mut matrix, mut row) = (Self { cells: Vec::with_capacity(size * (size + 1) / 2), size: 0 }, Vec::new());
        for last in 0..size {
            row.clear();
            row.extend((0..last).map(|column| cell(last, column)));
            matrix.whiten(&mut row);
            // Rounding can take the pivot of a nearly singular matrix below zero.
            let diagonal = cell(last, last);
            let pivot = (diagonal - dot(&row, &row)).max(1e-13 * diagonal).sqrt();
            matrix.cells.extend(row.iter().chain([&pivot]));
            matrix.size += 1;
        }
        matrix
    }

    /// A row's cells before the diagonal, and the one on it.
    fn row(&self, row: usize) -> (&[f64], f64) {
        let start = row * (row + 1) / 2;
        (&self.cells[start..start + row], self.cells[start + row])
    }

    /// Multiplies by L⁻¹.
    pub fn whiten(&self, vector: &mut [f64]) {
        for index in 0..self.size {
            let (row, pivot) = self.row(index);
            vector[index] = (vector[index] - dot(row, vector)) / pivot;
        }
    }

    /// Multiplies by the inverse of the whole matrix.
    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        self.whiten(&mut vector);
        for index in (0..self.size).rev() {
            let (row, pivot) = self.row(index);
            let solved = vector[index] / pivot;
            vector[index] = solved;
            vector.iter_mut().zip(row).for_each(|(earlier, cell)| *earlier -= cell * solved);
        }
        vector
    }

    pub fn log_determinant(&self) -> f64 {
        (0..self.size).map(|row| 2.0 * libm::log(self.row(row).1)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_is_solved() {
        let matrix = [[4.0, 2.0, 0.0], [2.0, 5.0, 3.0], [0.0, 3.0, 6.0]];
        let factor = Cholesky::new(3, |row, column| matrix[row][column]);
        let solved = factor.solve(matrix.iter().map(|row| dot(row, &[1.0, -2.0, 3.0])).collect());
        assert!(solved.iter().zip([1.0, -2.0, 3.0]).all(|(found, exact)| (found - exact).abs() < 1e-12));
        assert!((factor.log_determinant() - libm::log(60.0)).abs() < 1e-12);
    }
}
