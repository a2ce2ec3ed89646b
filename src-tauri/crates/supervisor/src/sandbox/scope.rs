//! Abstract sockets belong to the network, which a sandbox shares, so no mount can hide them. The X server has
//! one, and through it an agent could press keys in Reeve's own window.

#[cfg(target_os = "linux")]
fn ruleset() -> Result<landlock::RulesetCreated, landlock::RulesetError> {
    use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, Scope};
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::AbstractUnixSocket)?.create()
}

/// Linux 6.12 and later can, and other systems have none.
pub fn can_hide_abstract_sockets() -> bool {
    #[cfg(target_os = "linux")]
    return ruleset().is_ok();
    #[cfg(not(target_os = "linux"))]
    true
}

/// From the calling thread, and from all that it starts, for good.
pub fn hide_abstract_sockets() {
    #[cfg(target_os = "linux")]
    if let Err(error) = ruleset().and_then(landlock::RulesetCreated::restrict_self) {
        tracing::warn!("sandboxes can reach abstract sockets: {error}");
    }
}
