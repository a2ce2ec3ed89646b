//! Products with the common quantised types, in integers.
//!
//! GGUF keeps each row's weights together. Here sixteen rows are interleaved, one to a lane, so that four inputs
//! meet all sixteen in one instruction and no sum has to cross lanes. Inputs are rounded to bytes in blocks of 32.

use candle_core::quantized::GgmlDType;
use rayon::prelude::*;

use super::product::{Band, in_bands};
use super::simd::{Half, LANES, LEVEL, Level};
use super::x86::{Bytes, Line, prefetch};

const BLOCK: usize = 32;
/// The K types scale eight blocks by one more factor.
const GROUP: usize = 8;
const PREFETCH_BYTES: usize = 2048;

/// How a weight follows from its integer `q`.
type Scaling = u8;
/// `scale * (q - offset)`, where the scale is a half.
const PLAIN: Scaling = 0;
/// `factor * scale * q - second factor * minimum`, where scale and minimum are bytes.
const WITH_MINIMUM: Scaling = 1;
/// `factor * scale * (q - offset)`, with one byte of scale for each half of the block.
const BY_HALVES: Scaling = 2;

pub struct Quantized {
    kind: GgmlDType,
    bits: usize,
    rows: usize,
    /// In a row.
    blocks: usize,
    /// For each sixteen rows and each block, as many lines as a weight has bits.
    lines: Vec<Line>,
    /// For each sixteen rows and each block: sixteen halves, or twice sixteen bytes.
    scales: Vec<[Half; LANES]>,
    factors: Vec<[[Half; LANES]; 2]>,
}

/// A block of inputs.
#[derive(Clone, Copy, Default)]
struct Inputs {
    fours: [i32; BLOCK / 4],
    scale: f32,
    negated_sum: f32,
    /// What the weights' offset takes off the first half's products, the second half's, and all.
    bias: [i32; 3],
}

/// One row's block as the file has it.
struct Unpacked {
    integers: [u8; BLOCK],
    scales: [u8; 2],
    factors: [Half; 2],
}

/// `part` says which block of a K type's group.
fn unpack(kind: GgmlDType, bytes: &[u8], part: usize) -> Unpacked {
    use std::array::from_fn;
    let half = |at: usize| Half::from_le_bytes([bytes[at], bytes[at + 1]]);
    let plain = |integers| Unpacked { integers, scales: [bytes[0], bytes[1]], factors: [0; 2] };
    let with_minimum = |integers| {
        let six = &bytes[4..16];
        let scales = match part {
            ..4 => [six[part] & 63, six[part + 4] & 63],
            _ => [six[part + 4] & 15 | six[part - 4] >> 6 << 4, six[part + 4] >> 4 | six[part] >> 6 << 4],
        };
        Unpacked { integers, scales, factors: [half(0), half(2)] }
    };
    let nibbles = |start: usize| -> [u8; BLOCK] { from_fn(|at| bytes[start + at % 16] >> (at / 16 * 4) & 15) };
    let bits = |start: usize, shift: usize, mask: u8| -> [u8; BLOCK] {
        let bytes = &bytes[start..][..BLOCK];
        from_fn(|at| bytes[at] >> shift & mask)
    };
    let join = |low: [u8; BLOCK], high: [u8; BLOCK]| from_fn(|at| low[at] | high[at] << 4);
    match kind {
        GgmlDType::Q4_0 => plain(nibbles(2)),
        GgmlDType::Q5_0 => plain(join(nibbles(6), from_fn(|at| bytes[2 + at / 8] >> (at % 8) & 1))),
        GgmlDType::Q4K => with_minimum(bits(16 + part / 2 * 32, part % 2 * 4, 15)),
        GgmlDType::Q5K => with_minimum(join(bits(48 + part / 2 * 32, part % 2 * 4, 15), bits(16, part, 1))),
        GgmlDType::Q6K => {
            let low = bits(part / 4 * 64 + part % 2 * 32, part % 4 / 2 * 4, 15);
            let integers = join(low, bits(128 + part / 4 * 32, part % 4 * 2, 3));
            Unpacked { integers, scales: [bytes[192 + 2 * part], bytes[193 + 2 * part]], factors: [half(208), 0] }
        }
        _ => plain(bits(2, 0, 255).map(|signed| signed ^ 128)),
    }
}

impl Quantized {
    /// None if there is no kernel for this type on this processor.
    pub fn new(kind: GgmlDType, bytes: &[u8], rows: usize, columns: usize) -> Option<Self> {
        let bits = match kind {
            _ if matches!(*LEVEL, Level::Portable(_)) => return None,
            GgmlDType::Q4_0 | GgmlDType::Q4K => 4,
            GgmlDType::Q5_0 | GgmlDType::Q5K => 5,
            GgmlDType::Q6K => 6,
            GgmlDType::Q8_0 => 8,
            _ => return None,
        };
        let (tiles, blocks) = (rows.div_ceil(LANES), columns / BLOCK);
        let (size, parts, groups) = (kind.type_size(), kind.block_size() / BLOCK, blocks.div_ceil(GROUP));
        let mut lines = vec![Line([[0; 4]; LANES]); tiles * blocks * bits];
        let mut scales = vec![[0; LANES]; tiles * blocks];
        let mut factors = vec![[[0; LANES]; 2]; tiles * groups];
        let row_bytes = blocks / parts * size;
        let targets =
            (lines.par_chunks_mut(blocks * bits), scales.par_chunks_mut(blocks), factors.par_chunks_mut(groups));
        targets.into_par_iter().zip(bytes.par_chunks(LANES * row_bytes)).for_each(
            |((lines, scales, factors), tile)| {
                for (lane, row) in tile.chunks(row_bytes).enumerate() {
                    for (block, lines) in lines.chunks_mut(bits).enumerate() {
                        let found = unpack(kind, &row[block / parts * size..][..size], block % parts);
                        interleave(&found.integers, lines, lane);
                        if parts == 1 {
                            scales[block][lane] = Half::from_le_bytes(found.scales);
                            continue;
                        }
                        for which in 0..2 {
                            scales[block][(which * LANES + lane) / 2] |=
                                Half::from(found.scales[which]) << (lane % 2 * 8);
                            factors[block / GROUP][which][lane] = found.factors[which];
                        }
                    }
                }
            },
        );
        Some(Self { kind, bits, rows, blocks, lines, scales, factors })
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        macro_rules! using {
            ($simd:ident) => {{
                let inputs = $simd.enter(
                    #[inline(always)]
                    || self.round($simd, input),
                );
                in_bands(inputs.len() / self.blocks, self.rows, &|band| {
                    $simd.enter(
                        #[inline(always)]
                        || self.fill($simd, &inputs, band),
                    )
                })
            }};
        }
        match *LEVEL {
            Level::Avx512(simd) => using!(simd),
            Level::Avx2(simd) => using!(simd),
            Level::Portable(_) => Vec::new(),
        }
    }

    #[inline(always)]
    fn round<S: Bytes>(&self, _: S, input: &[f32]) -> Vec<Inputs> {
        /// Adding it leaves a small number's nearest integer in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let offset = match self.kind {
            GgmlDType::Q4K | GgmlDType::Q5K => 0,
            GgmlDType::Q8_0 => S::BYTE_OFFSET,
            _ => 1 << (self.bits - 1),
        };
        let mut rounded = vec![Inputs::default(); input.len() / BLOCK];
        for (inputs, values) in rounded.iter_mut().zip(input.as_chunks::<BLOCK>().0) {
            let largest = f32::from_bits(values.iter().fold(0, |most, value| value.abs().to_bits().max(most)));
            let inverse = if largest > 1e-30 { 127.0 / largest } else { 0.0 };
            let mut bytes = [0; BLOCK];
            for at in 0..BLOCK {
                bytes[at] = (values[at] * inverse + ROUNDER).to_bits() as u8;
            }
            let sum = |bytes: &[u8]| bytes.iter().map(|byte| i32::from(*byte as i8)).sum::<i32>();
            let (low, high, scale) = (sum(&bytes[..16]), sum(&bytes[16..]), largest / 127.0);
            *inputs = Inputs {
                fours: std::array::from_fn(|at| i32::from_le_bytes(bytes.as_chunks().0[at])),
                scale,
                negated_sum: -scale * (low + high) as f32,
                bias: [-offset * low, -offset * high, -offset * (low + high)],
            };
        }
        rounded
    }

    #[inline(always)]
    fn fill<S: Bytes>(&self, simd: S, inputs: &[Inputs], band: Band<LANES>) {
        match self.kind {
            GgmlDType::Q4_0 => self.all_tokens::<S, 4, PLAIN>(simd, inputs, band),
            GgmlDType::Q5_0 => self.all_tokens::<S, 5, PLAIN>(simd, inputs, band),
            GgmlDType::Q4K => self.all_tokens::<S, 4, WITH_MINIMUM>(simd, inputs, band),
            GgmlDType::Q5K => self.all_tokens::<S, 5, WITH_MINIMUM>(simd, inputs, band),
            GgmlDType::Q6K => self.all_tokens::<S, 6, BY_HALVES>(simd, inputs, band),
            _ => self.all_tokens::<S, 8, PLAIN>(simd, inputs, band),
        }
    }

    #[inline(always)]
    fn all_tokens<S: Bytes, const BITS: usize, const SCALING: Scaling>(
        &self,
        simd: S,
        inputs: &[Inputs],
        mut band: Band<LANES>,
    ) {
        let (tokens, mut first) = (inputs.len() / self.blocks, 0);
        while first < tokens {
            first += match tokens - first {
                8.. if S::WIDE => self.some_tokens::<S, BITS, SCALING, 8>(simd, inputs, first, &mut band),
                4.. if !S::WIDE => self.some_tokens::<S, BITS, SCALING, 4>(simd, inputs, first, &mut band),
                _ => self.some_tokens::<S, BITS, SCALING, 1>(simd, inputs, first, &mut band),
            };
        }
    }

    #[inline(always)]
    fn some_tokens<S: Bytes, const BITS: usize, const SCALING: Scaling, const N: usize>(
        &self,
        simd: S,
        inputs: &[Inputs],
        first: usize,
        band: &mut Band<LANES>,
    ) -> usize {
        let blocks = self.blocks;
        let lines = &self.lines.as_chunks::<BITS>().0[band.index * blocks..][..blocks];
        let scales = &self.scales[band.index * blocks..][..blocks];
        let factors = &self.factors[band.index * blocks.div_ceil(GROUP)..];
        let mut tokens = [&inputs[..blocks]; N];
        unrolled!(token < N => tokens[token] = &inputs[(first + token) * blocks..][..blocks]);
        let mut sums = [simd.splat(0.0); N];
        for (block, (lines, scales)) in lines.iter().zip(scales).enumerate() {
            if N == 1 {
                unrolled!(line < BITS => prefetch(&lines[line], PREFETCH_BYTES));
                prefetch(scales, PREFETCH_BYTES / 4);
            }
            let mut weights = [simd.splat_int(0); 8];
            unrolled!(four < weights.len() => weights[four] = four_weights(simd, lines, four));
            let scales = scales_of::<S, SCALING>(simd, scales, &factors[block / GROUP]);
            unrolled!(token < N => {
                sums[token] = add_block::<S, BITS, SCALING>(simd, sums[token], &weights, scales, &tokens[token][block])
            });
        }
        unrolled!(token < N => band.write(first + token, &simd.store(sums[token])));
        N
    }
}

/// The low four bits of two fours share a line, and the lines after those hold the high bits.
fn interleave(integers: &[u8; BLOCK], lines: &mut [Line], lane: usize) {
    let bits = lines.len();
    let mut words = [0; 8];
    for (four, bytes) in integers.as_chunks().0.iter().enumerate() {
        let word = u32::from_le_bytes(*bytes);
        if bits == 8 {
            words[four] = word;
        } else {
            let high = four * (bits - 4);
            words[four / 2] |= (word & 0x0f0f_0f0f) << (four % 2 * 4);
            words[4 + high / 8] |= (word >> 4 & 0x0f0f_0f0f) << (high % 8);
        }
    }
    lines.iter_mut().zip(words).for_each(|(line, word)| line.0[lane] = word.to_le_bytes());
}

#[inline(always)]
fn four_weights<S: Bytes, const BITS: usize>(simd: S, lines: &[Line; BITS], four: usize) -> S::I {
    if BITS == 8 {
        return simd.load(&lines[four]);
    }
    let (low, high) = (simd.field(simd.load(&lines[four / 2]), four % 2 * 4, 4, 0), four * (BITS - 4));
    if BITS == 4 { low } else { simd.or(low, simd.field(simd.load(&lines[4 + high / 8]), high % 8, BITS - 4, 4)) }
}

#[inline(always)]
fn scales_of<S: Bytes, const SCALING: Scaling>(
    simd: S,
    scales: &[Half; LANES],
    factors: &[[Half; LANES]; 2],
) -> [S::F; 2] {
    if SCALING == PLAIN {
        return [simd.widen(scales); 2];
    }
    let [first, second] = simd.widen_bytes(scales);
    let second_factor = &factors[usize::from(SCALING == WITH_MINIMUM)];
    [simd.mul(first, simd.widen(&factors[0])), simd.mul(second, simd.widen(second_factor))]
}

#[inline(always)]
fn add_block<S: Bytes, const BITS: usize, const SCALING: Scaling>(
    simd: S,
    sum: S::F,
    weights: &[S::I; 8],
    [scale, second]: [S::F; 2],
    inputs: &Inputs,
) -> S::F {
    let input_scale = simd.splat(inputs.scale);
    if SCALING == BY_HALVES {
        let low = simd.mul(dot::<S, BITS>(simd, inputs.bias[0], &weights[..4], &inputs.fours[..4]), scale);
        let high = dot::<S, BITS>(simd, inputs.bias[1], &weights[4..], &inputs.fours[4..]);
        return simd.mul_add(simd.mul_add(high, second, low), input_scale, sum);
    }
    let sum =
        simd.mul_add(dot::<S, BITS>(simd, inputs.bias[2], weights, &inputs.fours), simd.mul(scale, input_scale), sum);
    if SCALING == WITH_MINIMUM { simd.mul_add(second, simd.splat(inputs.negated_sum), sum) } else { sum }
}

#[inline(always)]
fn dot<S: Bytes, const BITS: usize>(simd: S, bias: i32, weights: &[S::I], fours: &[i32]) -> S::F {
    let mut sum = simd.splat_int(bias);
    for (weights, four) in weights.iter().zip(fours) {
        sum = simd.dot::<BITS>(sum, *weights, simd.splat_int(*four));
    }
    simd.to_floats(sum)
}
