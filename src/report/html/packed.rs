//! Columns of numbers as the page holds them, and the bytes that it may spend on them.

use serde::{Serialize, Serializer};

/// A column of cells with commas between. Cells are copied from the CSVs as text, which is quicker than parsing them
/// and loses no digit. If all are equal, one stands for all.
#[derive(Default, Clone)]
pub(super) struct Packed {
    text: String,
    cells: usize,
    first_length: usize,
    varies: bool,
}

impl Packed {
    /// Appends a number's text, or an empty cell.
    pub fn push(&mut self, cell: &str) {
        if self.cells == 0 {
            self.first_length = cell.len();
        } else {
            self.varies = self.varies || self.text[..self.first_length] != *cell;
            self.text.push(',');
        }
        self.text.push_str(cell);
        self.cells += 1;
    }

    pub fn push_whole(&mut self, number: u64) {
        self.push(itoa::Buffer::new().format(number));
    }

    /// Appends the cells of another column.
    pub fn append(&mut self, later: Self) {
        if self.cells == 0 {
            *self = later;
        } else if later.cells > 0 {
            self.varies = self.varies || later.varies || self.as_str() != later.as_str();
            self.text.extend([",", &later.text]);
            self.cells += later.cells;
        }
    }

    pub fn as_str(&self) -> &str {
        if self.varies { &self.text } else { &self.text[..self.first_length] }
    }

    /// One cell as a number, or NaN. It takes time in proportion to `row`.
    pub fn number(&self, row: usize) -> f64 {
        self.text.split(',').nth(row).and_then(|cell| cell.parse().ok()).unwrap_or(f64::NAN)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Packed {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut packed = Self::default();
        cells.into_iter().for_each(|cell| packed.push(cell.as_ref()));
        packed
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// The bytes that the page's data may still take.
pub(super) struct ByteBudget(pub usize);

impl ByteBudget {
    /// Takes `bytes` if that many are left, and says whether it did.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).inspect(|left| self.0 = *left).is_some()
    }

    /// As [`Self::spend`], for the size of a value as JSON.
    pub fn spend_on(&mut self, value: &impl Serialize) -> bool {
        serde_json::to_vec(value).is_ok_and(|json| self.spend(json.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_column_of_equal_cells_shrinks_to_one() {
        for (cells, packed) in
            [(["1", "1", "1"], "1"), (["", "", ""], ""), (["1", "12", "1"], "1,12,1"), (["", "2", ""], ",2,")]
        {
            assert_eq!(Packed::from_iter(cells).as_str(), packed);
        }
        assert_eq!(Packed::from_iter(["7", "7"]).number(1), 7.0);
    }

    #[test]
    fn appending_gives_the_same_column_wherever_it_is_split() {
        for cells in [["1", "1", "1"], ["", "", ""], ["1", "1", "12"], ["12", "1", "1"], ["", "2", ""]] {
            for split in 0..=cells.len() {
                let mut column = Packed::from_iter(&cells[..split]);
                column.append(Packed::from_iter(&cells[split..]));
                assert_eq!(column.as_str(), Packed::from_iter(cells).as_str());
            }
        }
    }
}
