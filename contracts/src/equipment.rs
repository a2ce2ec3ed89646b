wire! {
    /// What the journal says of providers, MCP servers and skills.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum EquipmentEvent { Changed }
}
