//! Sixteen lanes of arithmetic on whatever the processor has, chosen when the program runs.
//!
//! A kernel is written once, over [`Floats`]. It and all that it calls are `#[inline(always)]`, since only code that
//! is inlined into `enter` is compiled for the wider instructions.

use std::sync::LazyLock;

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx512};

pub const LANES: usize = 16;

/// The bits of an `f16`.
pub type Half = u16;

/// Evaluates the body with the best instructions that there are, which also lets its plain loops use them.
macro_rules! vectorised {
    (|$simd:pat_param| $body:expr) => {
        match *$crate::simd::LEVEL {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512(simd) => simd.enter(
                #[inline(always)]
                || {
                    let $simd = simd;
                    $body
                },
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2(simd) => simd.enter(
                #[inline(always)]
                || {
                    let $simd = simd;
                    $body
                },
            ),
            $crate::simd::Level::Portable($simd) => $body,
        }
    };
}

/// A loop of at most eight turns, written out so that what it indexes can stay in registers.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => { unrolled!($index < $count => $body; 0 1 2 3 4 5 6 7) };
    ($index:ident < $count:expr => $body:expr; $($turn:literal)*) => {$({
        let $index: usize = $turn;
        if $index < $count {
            $body;
        }
    })*};
}

#[derive(Clone, Copy)]
pub enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Portable(Portable),
}

pub static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    {
        let most = std::env::var("REEVE_MODEL_KERNELS").unwrap_or_default();
        let wide = Avx512::detect().filter(|_| most != "avx2").map(Level::Avx512);
        if let Some(level) = wide.or(Avx2::detect().map(Level::Avx2)).filter(|_| most != "portable") {
            return level;
        }
    }
    Level::Portable(Portable)
});

pub trait Floats: Copy {
    type F: Copy;
    /// It has the registers to work on eight tokens at once.
    const WIDE: bool = false;

    fn splat(self, value: f32) -> Self::F;
    fn widen(self, halves: &[Half; LANES]) -> Self::F;
    fn narrow(self, values: &[f32; LANES]) -> [Half; LANES];
    fn store(self, values: Self::F) -> [f32; LANES];
    /// `a * b + c`
    fn mul_add(self, a: Self::F, b: Self::F, c: Self::F) -> Self::F;
}

/// Plain loops, which the compiler vectorises for the target's baseline, such as NEON.
#[derive(Clone, Copy)]
pub struct Portable;

impl Floats for Portable {
    type F = [f32; LANES];

    #[inline(always)]
    fn splat(self, value: f32) -> Self::F {
        [value; LANES]
    }

    #[inline(always)]
    fn widen(self, halves: &[Half; LANES]) -> Self::F {
        // Moved into place, a half's bits are a float that is 2^112 times too small.
        let rescale = f32::from_bits((127 + 112) << 23);
        halves.map(|half| f32::from_bits(u32::from(half & 0x8000) << 16 | u32::from(half & 0x7fff) << 13) * rescale)
    }

    fn narrow(self, values: &[f32; LANES]) -> [Half; LANES] {
        let mut halves = [0; LANES];
        halves.reinterpret_cast_mut::<f16>().convert_from_f32_slice(values);
        halves
    }

    #[inline(always)]
    fn store(self, values: Self::F) -> [f32; LANES] {
        values
    }

    #[inline(always)]
    fn mul_add(self, a: Self::F, b: Self::F, c: Self::F) -> Self::F {
        std::array::from_fn(|lane| a[lane] * b[lane] + c[lane])
    }
}

/// Rounds to halves, and adds zeros up to a whole number of lanes.
pub fn narrow(values: &[f32]) -> Vec<Half> {
    const LARGEST: f32 = 65_504.0;
    let mut halves = Vec::with_capacity(values.len().next_multiple_of(LANES));
    vectorised!(|simd| for chunk in values.chunks(LANES) {
        let mut lanes = [0.0; LANES];
        lanes.iter_mut().zip(chunk).for_each(|(lane, value)| *lane = value.clamp(-LARGEST, LARGEST));
        halves.extend(simd.narrow(&lanes));
    });
    halves
}
