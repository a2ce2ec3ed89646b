//! Abstract sockets belong to the network, which a sandbox shares, so no mount can hide them. The X server has
//! one, and through it an agent could press keys in Reeve's own window.

use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetError, Scope};

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::AbstractUnixSocket)?.create()
}

/// Linux 6.12 and later can.
pub fn can_hide_abstract_sockets() -> bool {
    ruleset().is_ok()
}

/// From the calling thread, and from all that it starts, for good.
pub fn hide_abstract_sockets() {
    if let Err(error) = ruleset().and_then(RulesetCreated::restrict_self) {
        tracing::warn!("sandboxes can reach abstract sockets: {error}");
    }
}
