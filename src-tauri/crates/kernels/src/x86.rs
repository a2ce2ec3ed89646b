//! The x86 instructions behind the kernels.
//!
//! SAFETY, throughout: a value of either type exists only if the processor has its instructions, and every
//! `transmute` is between plain numbers of the same size.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::simd::{Floats, Half, LANES};

/// Four bytes for each lane: one line of the processor's cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Line(pub [[u8; 4]; LANES]);

/// What quantised weights need.
pub trait Bytes: Floats {
    /// A lane is one 32-bit number, or four bytes.
    type I: Copy;
    /// What `dot` leaves to be taken off each weight of eight bits.
    const BYTE_OFFSET: i32;

    fn load(self, line: &Line) -> Self::I;
    fn splat_int(self, value: i32) -> Self::I;
    /// The `count` bits of each byte that begin at `from`, moved to begin at `to`.
    fn field(self, bytes: Self::I, from: usize, count: usize, to: usize) -> Self::I;
    fn or(self, a: Self::I, b: Self::I) -> Self::I;
    /// Adds to each lane the products of its four unsigned weights and its four signed inputs.
    fn dot<const BITS: usize>(self, sum: Self::I, weights: Self::I, inputs: Self::I) -> Self::I;
    fn to_floats(self, values: Self::I) -> Self::F;
    /// Reads them as twice sixteen signed bytes.
    fn widen_bytes(self, pairs: &[u16; LANES]) -> [Self::F; 2];
    fn mul(self, a: Self::F, b: Self::F) -> Self::F;
}

/// Asks for the memory some way past `item`. The processor's own guesses stop at the end of each page.
#[inline(always)]
pub fn prefetch<T>(item: &T, bytes: usize) {
    // SAFETY: a prefetch of any address is harmless.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast::<i8>().wrapping_add(bytes)) }
}

/// Defines methods whose bodies are intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident$(<const $constant:ident: usize>)?($($arg:ident: $type:ty),*) -> $output:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name$(<const $constant: usize>)?(self, $($arg: $type),*) -> $output {
            unsafe { $body }
        }
    )*};
}

/// The same for both halves of the lanes.
macro_rules! halves {
    (|$half:ident| $value:expr) => {
        [
            {
                let $half = 0;
                $value
            },
            {
                let $half = 1;
                $value
            },
        ]
    };
}

#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let wide = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl");
        (wide && is_x86_feature_detected!("avx512vnni") && Avx2::detect().is_some()).then_some(Self(()))
    }

    #[inline(always)]
    pub fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512bw,avx512vl,avx512vnni")]
        fn inside<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        unsafe { inside(work) }
    }
}

impl Floats for Avx512 {
    type F = __m512;
    const WIDE: bool = true;

    intrinsics! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn widen(halves: &[Half; LANES]) -> __m512 { _mm512_cvtph_ps(_mm256_loadu_si256(halves.as_ptr().cast())) }
        fn narrow(values: &[f32; LANES]) -> [Half; LANES] {
            transmute::<__m256i, [Half; LANES]>(_mm512_cvtps_ph::<_MM_FROUND_NO_EXC>(_mm512_loadu_ps(values.as_ptr())))
        }
        fn store(values: __m512) -> [f32; LANES] { transmute::<__m512, [f32; LANES]>(values) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
    }
}

impl Bytes for Avx512 {
    type I = __m512i;
    const BYTE_OFFSET: i32 = 128;

    intrinsics! {
        fn load(line: &Line) -> __m512i { transmute::<Line, __m512i>(*line) }
        fn splat_int(value: i32) -> __m512i { _mm512_set1_epi32(value) }
        fn field(bytes: __m512i, from: usize, count: usize, to: usize) -> __m512i {
            let by = _mm512_set1_epi32(from.abs_diff(to) as i32);
            let moved = if from < to { _mm512_sllv_epi32(bytes, by) } else { _mm512_srlv_epi32(bytes, by) };
            _mm512_and_si512(moved, _mm512_set1_epi8(((1 << count) - 1) << to))
        }
        fn or(a: __m512i, b: __m512i) -> __m512i { _mm512_or_si512(a, b) }
        fn dot<const BITS: usize>(sum: __m512i, weights: __m512i, inputs: __m512i) -> __m512i {
            _mm512_dpbusd_epi32(sum, weights, inputs)
        }
        fn to_floats(values: __m512i) -> __m512 { _mm512_cvtepi32_ps(values) }
        fn widen_bytes(pairs: &[u16; LANES]) -> [__m512; 2] {
            halves!(|at| _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(pairs[8 * at..].as_ptr().cast()))))
        }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
    }
}

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let floats = is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c");
        (floats && is_x86_feature_detected!("avx2")).then_some(Self(()))
    }

    #[inline(always)]
    pub fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn inside<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        unsafe { inside(work) }
    }
}

impl Floats for Avx2 {
    type F = [__m256; 2];

    intrinsics! {
        fn splat(value: f32) -> Self::F { [_mm256_set1_ps(value); 2] }
        fn widen(halves: &[Half; LANES]) -> Self::F {
            halves!(|at| _mm256_cvtph_ps(_mm_loadu_si128(halves[8 * at..].as_ptr().cast())))
        }
        fn narrow(values: &[f32; LANES]) -> [Half; LANES] {
            let halves = halves!(|at| _mm256_cvtps_ph::<0>(_mm256_loadu_ps(values[8 * at..].as_ptr())));
            transmute::<[__m128i; 2], [Half; LANES]>(halves)
        }
        fn store(values: Self::F) -> [f32; LANES] { transmute::<Self::F, [f32; LANES]>(values) }
        fn mul_add(a: Self::F, b: Self::F, c: Self::F) -> Self::F { halves!(|at| _mm256_fmadd_ps(a[at], b[at], c[at])) }
    }
}

impl Bytes for Avx2 {
    type I = [__m256i; 2];
    const BYTE_OFFSET: i32 = 0;

    intrinsics! {
        fn load(line: &Line) -> Self::I { transmute::<Line, Self::I>(*line) }
        fn splat_int(value: i32) -> Self::I { [_mm256_set1_epi32(value); 2] }
        fn field(bytes: Self::I, from: usize, count: usize, to: usize) -> Self::I {
            let (by, mask) = (_mm256_set1_epi32(from.abs_diff(to) as i32), _mm256_set1_epi8(((1 << count) - 1) << to));
            halves!(|at| {
                let moved = if from < to { _mm256_sllv_epi32(bytes[at], by) } else { _mm256_srlv_epi32(bytes[at], by) };
                _mm256_and_si256(moved, mask)
            })
        }
        fn or(a: Self::I, b: Self::I) -> Self::I { halves!(|at| _mm256_or_si256(a[at], b[at])) }
        fn dot<const BITS: usize>(sum: Self::I, weights: Self::I, inputs: Self::I) -> Self::I {
            halves!(|at| {
                // Two products of whole bytes could overflow 16 bits, so those weights hand their sign to the input.
                let signed = _mm256_xor_si256(weights[at], _mm256_set1_epi8(i8::MIN));
                let pairs = match BITS {
                    8 => _mm256_maddubs_epi16(_mm256_abs_epi8(signed), _mm256_sign_epi8(inputs[at], signed)),
                    _ => _mm256_maddubs_epi16(weights[at], inputs[at]),
                };
                _mm256_add_epi32(sum[at], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            })
        }
        fn to_floats(values: Self::I) -> Self::F { halves!(|at| _mm256_cvtepi32_ps(values[at])) }
        fn widen_bytes(pairs: &[u16; LANES]) -> [Self::F; 2] {
            halves!(|which| halves!(|at| {
                _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(pairs[8 * which + 4 * at..].as_ptr().cast())))
            }))
        }
        fn mul(a: Self::F, b: Self::F) -> Self::F { halves!(|at| _mm256_mul_ps(a[at], b[at])) }
    }
}
