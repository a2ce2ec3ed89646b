//! The result of a matrix product, filled by many threads: each takes some of the columns of every row.

use rayon::prelude::*;

/// The columns that one task alone writes.
pub struct Band<'a, const WIDTH: usize> {
    product: &'a Product,
    pub index: usize,
}

struct Product {
    start: *mut f32,
    rows: usize,
    columns: usize,
}

// SAFETY: it is written only through bands, and no two of those overlap.
#[allow(unsafe_code)]
unsafe impl Sync for Product {}

impl<const WIDTH: usize> Band<'_, WIDTH> {
    /// What lies past the last column is dropped.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn write(&mut self, row: usize, values: &[f32; WIDTH]) {
        let (Product { start, rows, columns }, first) = (self.product, self.index * WIDTH);
        assert!(row < *rows && first < *columns);
        // SAFETY: the row and the columns are inside the product, and they belong to this band.
        unsafe {
            let place = start.add(row * columns + first);
            match columns - first {
                left if left < WIDTH => place.copy_from_nonoverlapping(values.as_ptr(), left),
                _ => place.copy_from_nonoverlapping(values.as_ptr(), WIDTH),
            }
        }
    }
}

pub fn in_bands<const WIDTH: usize>(rows: usize, columns: usize, fill: &(dyn Fn(Band<WIDTH>) + Sync)) -> Vec<f32> {
    let mut values = vec![0.0; rows * columns];
    let product = Product { start: values.as_mut_ptr(), rows, columns };
    (0..columns.div_ceil(WIDTH)).into_par_iter().for_each(|index| fill(Band { product: &product, index }));
    values
}
