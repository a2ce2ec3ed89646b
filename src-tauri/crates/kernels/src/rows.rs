//! What is done to each row by itself. The loops are plain, and shaped so that the compiler vectorises them.

use super::simd::LANES;

#[inline(always)]
fn fold(values: &[f32], start: f32, map: impl Fn(f32) -> f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], map(chunk[lane]));
        }
    }
    rest.iter().map(|value| map(*value)).chain(lanes).fold(start, &join)
}

#[inline(always)]
fn mean(values: &[f32], map: impl Fn(f32) -> f32) -> f32 {
    fold(values, 0.0, map, |a, b| a + b) / values.len() as f32
}

/// To about seven digits: a power of two, times a series in what is left.
#[inline(always)]
fn exp(value: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    // The lower bound keeps products of the result clear of subnormal numbers, which are slow.
    let value = value.clamp(-60.0, 80.0);
    let shifted = value * std::f32::consts::LOG2_E + ROUNDER;
    let rest = value - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0)));
    (1.0 + rest * (1.0 + rest * (0.5 + rest * tail))) * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Adds `other` to the rows, again and again if it is shorter.
pub fn add(rows: &mut [f32], other: &[f32]) {
    vectorised!(|_| for row in rows.chunks_mut(other.len()) {
        for (value, other) in row.iter_mut().zip(other) {
            *value += other;
        }
    });
}

pub fn rms_norm(mut rows: Vec<f32>, weights: &[f32], epsilon: f32) -> Vec<f32> {
    vectorised!(|_| for row in rows.chunks_mut(weights.len()) {
        let scale = (mean(row, |value| value * value) + epsilon).sqrt().recip();
        for (value, weight) in row.iter_mut().zip(weights) {
            *value *= scale * weight;
        }
    });
    rows
}

pub fn layer_norm(rows: &mut [f32], weights: &[f32], biases: &[f32], epsilon: f32) {
    vectorised!(|_| for row in rows.chunks_mut(weights.len()) {
        let centre = mean(row, |value| value);
        let scale = (mean(row, |value| (value - centre) * (value - centre)) + epsilon).sqrt().recip();
        for ((value, weight), bias) in row.iter_mut().zip(weights).zip(biases) {
            *value = (*value - centre) * scale * weight + bias;
        }
    });
}

/// The softmax of `row * scale`, but for the division by the sum, which it returns.
pub fn exponentiate(row: &mut [f32], scale: f32) -> f32 {
    vectorised!(|_| {
        let largest = fold(row, f32::MIN, |value| value, |a, b| if a > b { a } else { b });
        for value in row.iter_mut() {
            *value = exp((*value - largest) * scale);
        }
        fold(row, 0.0, |value| value, |a, b| a + b)
    })
}

/// `silu(gates) * values`, in place of the gates.
pub fn gate(gates: &mut [f32], values: &[f32]) {
    vectorised!(|_| for (gate, value) in gates.iter_mut().zip(values) {
        *gate = *gate / (1.0 + exp(-*gate)) * value;
    });
}

/// With the error function of Abramowitz and Stegun, 7.1.26.
pub fn gelu(values: &mut [f32]) {
    vectorised!(|_| for value in values.iter_mut() {
        let x = value.abs() * std::f32::consts::FRAC_1_SQRT_2;
        let t = 1.0 / (1.0 + 0.327_591_1 * x);
        let series = t * (0.254_829_6 + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
        *value = 0.5 * (*value + value.abs() * (1.0 - series * exp(-x * x)));
    });
}
