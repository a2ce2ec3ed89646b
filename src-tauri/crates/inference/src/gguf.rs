//! A GGUF file whose header has been read, and whose tensors are known to be all there.

use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use candle_core::quantized::GgmlDType;
use candle_core::quantized::gguf_file::{Content, TensorInfo, Value};
use reeve_kernels::{Matrix, dequantize};

use crate::error::{Error, Result};

/// A vocabulary of 150,000 tokens takes about 6 MiB. Candle may hold 32 bytes for each byte that it reads.
const MAX_HEADER: u64 = 32 << 20;
/// By `general.file_type`.
const FILE_TYPES: [&str; 19] = [
    "F32", "F16", "Q4_0", "Q4_1", "", "", "", "Q8_0", "Q5_0", "Q5_1", "Q2_K", "Q3_K_S", "Q3_K_M", "Q3_K_L", "Q4_K_S",
    "Q4_K_M", "Q5_K_S", "Q5_K_M", "Q6_K",
];

pub struct Gguf {
    file: File,
    content: Content,
    pub bytes: u64,
}

/// Where a tensor of a known shape lies in the file.
#[derive(Clone, Copy)]
pub struct Place {
    kind: GgmlDType,
    start: u64,
    rows: usize,
    columns: usize,
}

fn size(info: &TensorInfo) -> Option<u64> {
    let count = info.shape.dims().iter().try_fold(1_usize, |count, length| count.checked_mul(*length))?;
    Some((count / info.ggml_dtype.block_size()).checked_mul(info.ggml_dtype.type_size())? as u64)
}

impl Gguf {
    pub fn open(path: &Path) -> Result<Self> {
        // Looked at first, since opening a pipe would wait.
        let about = path.metadata()?;
        let not_one = || Error::Model("is not a GGUF file".into());
        let file = about.is_file().then(|| File::open(path)).ok_or_else(not_one)??;
        let mut magic = [0; 4];
        if file.read_exact_at(&mut magic, 0).is_err() || &magic != b"GGUF" {
            return Err(not_one());
        }
        // Candle divides by the file's alignment, even if that is 0.
        let header = std::panic::catch_unwind(|| Content::read(&mut BufReader::new(&file).take(MAX_HEADER)));
        let content = header.map_err(|_| Error::damaged("its header cannot be read"))?.map_err(|error| {
            let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
            match cause.strip_prefix("unknown dtype for tensor ") {
                Some(number) => Error::unsupported(format!("a quantization (ggml type {number}) such as the IQ ones")),
                None if cause.contains("unsupported magic/version") => Error::unsupported("a version of GGUF"),
                None => Error::Model(format!("is truncated or damaged: its header cannot be read ({cause})")),
            }
        })?;
        let end = |info: &TensorInfo| size(info)?.checked_add(info.offset)?.checked_add(content.tensor_data_offset);
        let needed = content.tensor_infos.values().map(|info| end(info).unwrap_or(u64::MAX)).max().unwrap_or(0);
        if needed > about.len() {
            return Err(Error::Model(format!("is truncated: it has {} of its {needed} bytes", about.len())));
        }
        // Each is copied into memory, so a small file could otherwise ask for any amount.
        if content.tensor_infos.values().filter_map(size).fold(0, u64::saturating_add) > about.len() {
            return Err(Error::damaged("its tensors overlap"));
        }
        let gguf = Self { file, content, bytes: about.len() };
        if gguf.count("split.count").is_some_and(|parts| parts > 1) {
            return Err(Error::Model("is one part of a split model; join them with `llama-gguf-split --merge`".into()));
        }
        Ok(gguf)
    }

    pub fn value(&self, key: &str) -> Option<&Value> {
        self.content.metadata.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.value(key)?.to_string().ok().map(String::as_str)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.value(key)?.to_bool().ok()
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        self.value(key)?.to_f32().ok()
    }

    pub fn count(&self, key: &str) -> Option<usize> {
        count(self.value(key)?)
    }

    pub fn list(&self, key: &str) -> &[Value] {
        self.value(key).and_then(|value| value.to_vec().ok()).map_or(&[], Vec::as_slice)
    }

    pub fn quantization(&self) -> String {
        let named = self.count("general.file_type").and_then(|index| FILE_TYPES.get(index)).filter(|it| !it.is_empty());
        let found = || self.content.tensor_infos.get("blk.0.ffn_up.weight").map(|it| format!("{:?}", it.ggml_dtype));
        named.map(|name| name.to_string()).or_else(found).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.content.tensor_infos.contains_key(name)
    }

    /// A vector is a matrix of one row.
    pub fn place(&self, name: &str, rows: usize, columns: usize) -> Result<Place> {
        let info = self.content.tensor_infos.get(name).ok_or_else(|| Error::damaged(format!("it has no {name}")))?;
        let (kind, shape) = (info.ggml_dtype, info.shape.dims());
        if !(shape == [rows, columns] || rows == 1 && shape == [columns]) || !columns.is_multiple_of(kind.block_size())
        {
            return Err(Error::damaged(format!("{name} has the shape {shape:?}, not [{rows}, {columns}]")));
        }
        if matches!(kind, GgmlDType::Q8_1 | GgmlDType::Q8K) {
            return Err(Error::unsupported(format!("the quantization {kind:?}")));
        }
        Ok(Place { kind, start: self.content.tensor_data_offset + info.offset, rows, columns })
    }

    /// Lets go of the header, most of which is the vocabulary.
    pub fn into_file(self) -> File {
        self.file
    }
}

pub fn count(value: &Value) -> Option<usize> {
    match value {
        Value::I32(signed) => usize::try_from(*signed).ok(),
        other => other.to_u64().ok().filter(|count| *count <= u32::MAX.into()).map(|count| count as usize),
    }
}

impl Place {
    fn read(self, file: &File, first_row: usize, rows: usize) -> Result<Vec<u8>> {
        let row_bytes = self.columns / self.kind.block_size() * self.kind.type_size();
        let mut bytes = vec![0; rows * row_bytes];
        file.read_exact_at(&mut bytes, self.start + (first_row * row_bytes) as u64)?;
        Ok(bytes)
    }

    pub fn matrix(self, file: &File) -> Result<Matrix> {
        Ok(Matrix::new(self.kind, &self.read(file, 0, self.rows)?, self.rows, self.columns)?)
    }

    pub fn row(self, file: &File, row: usize) -> Result<Vec<f32>> {
        Ok(dequantize(self.kind, &self.read(file, row, 1)?, self.columns)?)
    }
}
