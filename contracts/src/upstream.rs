wire! {
    /// What the journal says of pull requests, issues and existing work.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum UpstreamEvent { Changed }
}
