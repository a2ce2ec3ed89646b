//! The arithmetic of a transformer. Activations are rows of `f32`, one for each token, in one flat vector.
//!
//! It is a crate of its own so that a debug build optimises this and nothing else.
//!
//! Invariant: a token's result depends neither on what is computed beside it nor on the number of threads. So a
//! text has one embedding, and a cached prompt continues exactly as a fresh one does.

#[macro_use]
mod simd;

mod attention;
mod dense;
mod product;
#[cfg(target_arch = "x86_64")]
mod quantized;
pub mod rows;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::{LazyLock, Mutex};

pub use attention::{Head, attend};
use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QMatMul};
use candle_core::{Device, Module, Result, Tensor};
pub use dense::Dense;

/// A build with the feature for one uses the GPU if there is one.
static DEVICE: LazyLock<Device> =
    LazyLock::new(|| Device::new_cuda(0).or_else(|_| Device::new_metal(0)).unwrap_or(Device::Cpu));

/// Under CUDA, candle gives each thread a stream of its own but all of them one scratch buffer, which it guards only
/// until a kernel is launched. So one product at a time is on the GPU, until its result has been read.
static GPU: Mutex<()> = Mutex::new(());

/// Weights, laid out for the fastest kernel that this machine has for their type.
pub enum Matrix {
    Dense(Dense),
    #[cfg(target_arch = "x86_64")]
    Quantized(quantized::Quantized),
    Candle {
        weights: QMatMul,
        columns: usize,
    },
}

impl Matrix {
    /// From the bytes of a GGUF tensor.
    pub fn new(kind: GgmlDType, bytes: &[u8], rows: usize, columns: usize) -> Result<Self> {
        if DEVICE.is_cpu() {
            if let Some(dense) = Dense::from_bytes(kind, bytes, columns) {
                return Ok(Self::Dense(dense));
            }
            #[cfg(target_arch = "x86_64")]
            if let Some(quantized) = quantized::Quantized::new(kind, bytes, rows, columns) {
                return Ok(Self::Quantized(quantized));
            }
        }
        let tensor = qtensor_from_ggml(kind, bytes, vec![rows, columns], &DEVICE)?;
        let weights = QMatMul::from_qtensor(tensor)?;
        // Other threads will read them.
        DEVICE.synchronize()?;
        Ok(Self::Candle { weights, columns })
    }

    pub fn apply(&self, input: &[f32]) -> Result<Vec<f32>> {
        match self {
            Self::Dense(dense) => Ok(dense.apply(input)),
            #[cfg(target_arch = "x86_64")]
            Self::Quantized(quantized) => Ok(quantized.apply(input)),
            Self::Candle { weights, columns } => {
                let _alone = (!DEVICE.is_cpu()).then(|| GPU.lock());
                let input = Tensor::from_slice(input, (input.len() / columns, *columns), &DEVICE)?;
                weights.forward(&input)?.flatten_all()?.to_vec1()
            }
        }
    }
}

/// The values of a GGUF tensor of any type.
pub fn dequantize(kind: GgmlDType, bytes: &[u8], count: usize) -> Result<Vec<f32>> {
    qtensor_from_ggml(kind, bytes, vec![count], &Device::Cpu)?.dequantize(&Device::Cpu)?.to_vec1()
}
