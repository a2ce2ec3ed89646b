wire! {
    /// What the journal says of project memory.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum MemoryEvent { Changed }
}

words! {
    #[derive(Default)]
    pub enum MemoryMode {
        Off,
        /// Its runs start with a context pack, and can search.
        Read,
        /// They can propose pages too.
        #[default]
        Write,
    }
}

wire! {
    #[derive(Copy)]
    #[serde(default, deny_unknown_fields)]
    pub struct MemoryPolicy {
        pub mode: MemoryMode,
        /// The most that a context pack may take.
        pub tokens: u32,
    }
}

impl Default for MemoryPolicy {
    fn default() -> Self {
        Self { mode: MemoryMode::Write, tokens: 1500 }
    }
}
