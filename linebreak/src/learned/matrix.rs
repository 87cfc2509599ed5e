//! A checked matrix product over strided views.

/// A matrix in a slice. Rows may overlap, which makes a convolution one product with no copying.
#[derive(Clone, Copy)]
pub struct View<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    pub fn of<const COLUMNS: usize>(rows: &'a [[f32; COLUMNS]]) -> Self {
        Self::windows(rows, 1)
    }

    /// Each run of `length` consecutive rows as one row.
    pub fn windows<const COLUMNS: usize>(rows: &'a [[f32; COLUMNS]], length: usize) -> Self {
        Self::strided(rows.as_flattened(), length * COLUMNS, COLUMNS)
    }

    /// As many rows of `columns` values as `values` holds, when one begins every `stride` values.
    pub fn strided(values: &'a [f32], columns: usize, stride: usize) -> Self {
        let rows = values.len().checked_sub(columns).map_or(0, |rest| rest / stride + 1);
        Self { values, shape: [rows, columns], strides: [stride, 1] }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// `sum += left · right`
pub fn add_product<const COLUMNS: usize>(sum: &mut [[f32; COLUMNS]], left: View, right: View) {
    let [rows, depth] = left.shape;
    assert!(sum.len() == rows && right.shape == [depth, COLUMNS], "the matrices' shapes do not match");
    let [left_row, left_column] = left.strides.map(|stride| stride as isize);
    let [right_row, right_column] = right.strides.map(|stride| stride as isize);
    let (left, right, sum) = (left.values.as_ptr(), right.values.as_ptr(), sum.as_flattened_mut().as_mut_ptr());
    // SAFETY: a view's shape is derived from its slice's length, so its elements are in bounds. `sum` is dense,
    // borrowed exclusively, and has the shape just checked.
    unsafe {
        matrixmultiply::sgemm(
            rows,
            depth,
            COLUMNS,
            1.0,
            left,
            left_row,
            left_column,
            right,
            right_row,
            right_column,
            1.0,
            sum,
            COLUMNS as isize,
            1,
        );
    }
}
