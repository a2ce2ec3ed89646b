wire! {
    /// What the journal says of local models.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum ModelsEvent { Changed }
}
