//! Products with weights that are held as halves: whole models that are not quantised, and the attention cache.

use candle_core::quantized::GgmlDType;
use rayon::prelude::*;

use super::product::in_bands;
use super::simd::{Floats, Half, LANES, narrow};

/// How many outputs the kernel makes at once.
pub const PANEL: usize = 2 * LANES;

/// What one input adds to each of a panel's outputs.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Step(pub [[Half; LANES]; 2]);

impl Step {
    pub fn set(&mut self, output: usize, value: Half) {
        self.0.as_flattened_mut()[output] = value;
    }
}

pub struct Dense {
    /// Panel after panel, each of `columns` steps.
    steps: Vec<Step>,
    rows: usize,
    columns: usize,
}

impl Dense {
    pub fn new(values: &[f32], columns: usize) -> Self {
        Self::of_rows(values.len() / columns, columns, &|row| narrow(&values[row * columns..][..columns]))
    }

    /// None for a quantised type.
    pub fn from_bytes(kind: GgmlDType, bytes: &[u8], columns: usize) -> Option<Self> {
        fn pairs(bytes: &[u8]) -> impl Iterator<Item = u16> {
            bytes.as_chunks().0.iter().map(|two| u16::from_le_bytes(*two))
        }
        let read: fn(&[u8]) -> Vec<Half> = match kind {
            GgmlDType::F16 => |row| pairs(row).collect(),
            GgmlDType::BF16 => |row| narrow(&Vec::from_iter(pairs(row).map(|it| f32::from_bits(u32::from(it) << 16)))),
            GgmlDType::F32 => |row| narrow(&Vec::from_iter(row.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)))),
            _ => return None,
        };
        let size = columns * kind.type_size();
        Some(Self::of_rows(bytes.len() / size, columns, &|row| read(&bytes[row * size..][..size])))
    }

    fn of_rows(rows: usize, columns: usize, read: &(dyn Fn(usize) -> Vec<Half> + Sync)) -> Self {
        let mut steps = vec![Step::default(); rows.div_ceil(PANEL) * columns];
        steps.par_chunks_mut(columns).enumerate().for_each(|(index, panel)| {
            for row in index * PANEL..rows.min((index + 1) * PANEL) {
                panel.iter_mut().zip(read(row)).for_each(|(step, value)| step.set(row % PANEL, value));
            }
        });
        Self { steps, rows, columns }
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        in_bands::<PANEL>(input.len() / self.columns, self.rows, &|mut band| {
            let panel = &self.steps[band.index * self.columns..][..self.columns];
            multiply(panel, input, self.columns, &mut |row, values| band.write(row, values));
        })
    }
}

/// Hands on the panel's outputs for each row of the input. It reads as much of a row as the panel has steps.
pub fn multiply(panel: &[Step], input: &[f32], stride: usize, output: &mut dyn FnMut(usize, &[f32; PANEL])) {
    vectorised!(|simd| all_rows(simd, panel, input, stride, output));
}

#[inline(always)]
fn all_rows<S: Floats>(
    simd: S,
    panel: &[Step],
    input: &[f32],
    stride: usize,
    output: &mut dyn FnMut(usize, &[f32; PANEL]),
) {
    let (rows, mut first) = (input.len() / stride, 0);
    let mut results = [[0.0; PANEL]; 8];
    while first < rows {
        let input = &input[first * stride..];
        let count = match rows - first {
            8.. if S::WIDE => some_rows::<S, 8>(simd, panel, input, stride, &mut results),
            4.. if S::WIDE => some_rows::<S, 4>(simd, panel, input, stride, &mut results),
            3.. => some_rows::<S, 3>(simd, panel, input, stride, &mut results),
            2 => some_rows::<S, 2>(simd, panel, input, stride, &mut results),
            _ => some_rows::<S, 1>(simd, panel, input, stride, &mut results),
        };
        (first..).zip(&results[..count]).for_each(|(row, values)| output(row, values));
        first += count;
    }
}

#[inline(always)]
fn some_rows<S: Floats, const N: usize>(
    simd: S,
    panel: &[Step],
    input: &[f32],
    stride: usize,
    results: &mut [[f32; PANEL]; 8],
) -> usize {
    let mut rows = [&input[..panel.len()]; N];
    unrolled!(row < N => rows[row] = &input[row * stride..][..panel.len()]);
    let mut sums = [[simd.splat(0.0); 2]; N];
    for (at, step) in panel.iter().enumerate() {
        #[cfg(target_arch = "x86_64")]
        super::x86::prefetch(step, 2048);
        let (low, high) = (simd.widen(&step.0[0]), simd.widen(&step.0[1]));
        unrolled!(row < N => {
            let value = simd.splat(rows[row][at]);
            sums[row] = [simd.mul_add(low, value, sums[row][0]), simd.mul_add(high, value, sums[row][1])];
        });
    }
    unrolled!(row < N => results[row].copy_from_slice([simd.store(sums[row][0]), simd.store(sums[row][1])].as_flattened()));
    N
}
