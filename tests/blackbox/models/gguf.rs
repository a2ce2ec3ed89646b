//! Writes tiny models.

const SIZE: usize = 256;
pub const TAGGED: &str = "{% if tools %}Tools: {{ tools | tojson }}{% endif %}\
    {% for it in messages %}<|im_start|>{{ it.role }}\n{{ it.content }}{% for call in it.tool_calls or [] %}\
    <tool_call>\n{{ call.function | tojson }}\n</tool_call>{% endfor %}<|im_end|>{% endfor %}<|im_start|>assistant\n{{ lead }}";
/// Knows nothing of tools.
pub const PLAIN: &str = "{% for it in messages %}<|im_start|>{{ it.role }}\n{{ it.content }}<|im_end|>{% endfor %}\
    <|im_start|>assistant\n{{ lead }}";
/// Has no system role, and insists that the others alternate.
pub const STRICT: &str = "{% for it in messages %}{% if (it.role == 'user') != (loop.index0 % 2 == 0) %}\
    {{ raise_exception('Roles must alternate') }}{% endif %}[{{ it.content }}]{% endfor %}{{ lead }}";
/// Calls tools as Llama 3 does.
pub const BARE: &str = "{% if tools %}{{ tools | tojson(indent=1) }}{% endif %}{% for it in messages %}{{ it.content }}\
    {% for call in it.tool_calls or [] %}{\"name\": \"{{ call.function.name }}\", \"parameters\": \
    {{ call.function.arguments | tojson }}}{% endfor %}<|im_end|>{% endfor %}{{ lead }}";

/// After the 256 bytes, each with its type: 1 is ordinary, 3 control, 4 user-defined.
const WORDS: [(&str, u32); 11] = [
    ("<|im_start|>", 3),
    ("<|im_end|>", 3),
    ("<think>", 4),
    ("</think>", 3),
    ("</tool_call>", 4),
    ("ab", 1),
    ("bc", 1),
    ("abab", 1),
    (".<tool", 1),
    ("_call>{", 1),
    ("{\"", 1),
];
const TOKENS: usize = 256 + WORDS.len();

/// A byte's token is its value.
pub fn token(text: &str) -> usize {
    WORDS.iter().position(|word| word.0 == text).map_or(text.as_bytes()[0].into(), |index| 256 + index)
}

/// A ggml type, with the bytes and the weights in a block of it.
#[derive(Clone, Copy, Debug)]
pub struct Type(pub u32, usize, usize);

const F32: Type = Type(0, 4, 1);
pub const Q8_0: Type = Type(8, 34, 32);
/// Q4_0, Q5_0, Q8_0, Q4_K, Q5_K and Q6_K.
pub const QUANTIZED: [Type; 6] =
    [Type(2, 18, 32), Type(6, 22, 32), Q8_0, Type(12, 144, 256), Type(13, 176, 256), Type(14, 210, 256)];

impl Type {
    /// Random integers, with scales that keep them centred and of one size.
    fn row(self, random: &mut fastrand::Rng) -> Vec<u8> {
        let mut row: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(SIZE / self.2 * self.1).collect();
        for block in row.chunks_mut(self.1) {
            match self.0 {
                12 | 13 => {
                    block[..4].copy_from_slice(&[0, 0x14, 0xc0, if self.0 == 12 { 0x1f } else { 0x23 }]);
                    block[4..16].iter_mut().for_each(|scale| *scale |= 0xfc);
                }
                14 => {
                    block[192..208].iter_mut().for_each(|scale| *scale = (*scale & 0x8f) | 0x40);
                    block[208..].copy_from_slice(&[0, 0x14]);
                }
                _ => block[..2].copy_from_slice(&[0, 0x24]),
            }
        }
        row
    }
}

pub struct Model {
    fields: Vec<(String, Vec<u8>)>,
    /// Name, dimensions, type and data.
    tensors: Vec<(String, Vec<usize>, u32, Vec<u8>)>,
}

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

fn typed(kind: u32, bytes: &[u8]) -> Vec<u8> {
    [&kind.to_le_bytes(), bytes].concat()
}

fn list(kind: u32, items: Vec<Vec<u8>>) -> Vec<u8> {
    typed(9, &typed(kind, &[(items.len() as u64).to_le_bytes().to_vec(), items.concat()].concat()))
}

impl Model {
    /// What it says depends on everything before, and means nothing.
    pub fn seeded(architecture: &str) -> Self {
        Self::with_layer(architecture, 64, 1.0)
    }

    /// After a token it says the one that `script` gives, or else the next byte. It ends its reply after `~`.
    pub fn scripted(kind: Type, script: &[(usize, usize)]) -> Self {
        let mut random = fastrand::Rng::with_seed(2);
        let rows: Vec<Vec<u8>> = (0..TOKENS).map(|_| kind.row(&mut random)).collect();
        let end = [(token("~"), token("<|im_end|>"))];
        let next = |token| script.iter().chain(&end).find(|it| it.0 == token).map_or((token + 1) % 256, |it| it.1);
        // The layer adds nothing, and a row meets none so well as itself.
        let embeddings = (0..TOKENS).flat_map(|token| rows[next(token)].clone()).collect();
        let mut model = Self::with_layer("llama", SIZE, 0.0);
        model.tensor("token_embd.weight", &[SIZE, TOKENS], kind.0, embeddings);
        model.tensor("output.weight", &[SIZE, TOKENS], kind.0, rows.concat());
        model
    }

    fn with_layer(architecture: &str, size: usize, strength: f32) -> Self {
        let mut unprinted = 256..;
        let mut printed =
            |byte| if matches!(byte, 33..=126 | 161..=172 | 174..) { Some(byte) } else { unprinted.next() };
        let bytes = (0..256).map(|byte| char::from_u32(printed(byte).unwrap()).unwrap().to_string());
        let mut model = Self { fields: Vec::new(), tensors: Vec::new() }
            .text("general.architecture", architecture)
            .text("tokenizer.chat_template", TAGGED)
            .text("tokenizer.ggml.model", "gpt2")
            .text("tokenizer.ggml.pre", "qwen2")
            .vocabulary(bytes, 1)
            .field("tokenizer.ggml.merges", list(8, ["b c", "a b", "ab ab"].map(string).into()))
            .count("tokenizer.ggml.eos_token_id", token("<|im_end|>"));
        let sizes =
            [("block_count", 1), ("context_length", 2048), ("embedding_length", size), ("feed_forward_length", 32)];
        let heads = [("attention.head_count", 4), ("attention.head_count_kv", 2), ("attention.key_length", 8)];
        for (key, value) in sizes.into_iter().chain(heads) {
            model = model.count(&format!("{architecture}.{key}"), value);
        }
        let mut random = fastrand::Rng::with_seed(1);
        let mut fill = |name: &str, shape: &[usize], centre: f32, spread: f32| {
            let values =
                (0..shape.iter().product()).flat_map(|_| (centre + spread * (random.f32() - 0.5)).to_le_bytes());
            model.tensor(name, shape, F32.0, values.collect());
        };
        let attention = [("attn_q", size, 32), ("attn_k", size, 16), ("attn_v", size, 16), ("attn_output", 32, size)];
        for (name, columns, rows) in
            attention.into_iter().chain([("ffn_gate", size, 32), ("ffn_up", size, 32), ("ffn_down", 32, size)])
        {
            fill(&format!("blk.0.{name}.weight"), &[columns, rows], 0.0, strength);
        }
        for name in ["blk.0.attn_norm.weight", "blk.0.ffn_norm.weight", "output_norm.weight"] {
            fill(name, &[size], 1.0, 0.0);
        }
        fill("token_embd.weight", &[size, TOKENS], 0.0, 1.0);
        match architecture {
            "qwen2" => fill("blk.0.attn_k.bias", &[16], 0.0, 1.0),
            "qwen3" => fill("blk.0.attn_k_norm.weight", &[8], 1.0, 1.0),
            _ => {}
        }
        model
    }

    fn vocabulary(self, bytes: impl Iterator<Item = String>, kind: u32) -> Self {
        let tokens = bytes.map(|text| (text, kind)).chain(WORDS.map(|(text, kind)| (text.to_owned(), kind)));
        let (texts, kinds) = tokens.map(|(text, kind)| (string(&text), kind.to_le_bytes().to_vec())).unzip();
        self.field("tokenizer.ggml.tokens", list(8, texts)).field("tokenizer.ggml.token_type", list(5, kinds))
    }

    /// The same tokens as SentencePiece, where an earlier one scores better.
    pub fn sentence_piece(self) -> Self {
        let scores = (0..TOKENS).map(|id| (-(id as f32)).to_le_bytes().to_vec()).collect();
        let model = self.text("tokenizer.ggml.model", "llama").field("tokenizer.ggml.scores", list(6, scores));
        model.vocabulary((0..256).map(|byte| format!("<0x{byte:02X}>")), 6).count("tokenizer.ggml.bos_token_id", 256)
    }

    fn field(mut self, key: &str, value: Vec<u8>) -> Self {
        self.fields.retain(|field| field.0 != key);
        self.fields.push((key.into(), value));
        self
    }

    pub fn text(self, key: &str, text: &str) -> Self {
        self.field(key, typed(8, &string(text)))
    }

    pub fn count(self, key: &str, count: usize) -> Self {
        self.field(key, typed(4, &(count as u32).to_le_bytes()))
    }

    pub fn tensor(&mut self, name: &str, shape: &[usize], kind: u32, data: Vec<u8>) {
        self.tensors.retain(|tensor| tensor.0 != name);
        self.tensors.push((name.into(), shape.into(), kind, data));
    }

    pub fn bytes(&self) -> Vec<u8> {
        let long = |number: usize| (number as u64).to_le_bytes();
        let mut header = [b"GGUF\x03\0\0\0".as_slice(), &long(self.tensors.len()), &long(self.fields.len())].concat();
        header.extend(self.fields.iter().flat_map(|(key, value)| [string(key), value.clone()]).flatten());
        let mut data = Vec::new();
        for (name, shape, kind, bytes) in &self.tensors {
            data.resize(data.len().next_multiple_of(32), 0);
            header.extend([string(name), (shape.len() as u32).to_le_bytes().into()].concat());
            header.extend(shape.iter().copied().flat_map(long).chain(typed(*kind, &long(data.len()))));
            data.extend(bytes);
        }
        header.resize(header.len().next_multiple_of(32), 0);
        [header, data].concat()
    }
}
