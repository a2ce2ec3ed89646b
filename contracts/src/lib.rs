//! The vocabulary that the supervisor and its clients share: ids, records, commands, events and errors.
//!
//! Invariant: what a release wrote or accepted, every later release reads. So a field is added with a
//! default, and nothing is renamed or removed. Requests are strict; replies and events tolerate additions.
//! Times are milliseconds since the Unix epoch.

/// Declares records and enums that cross the wire or rest in the database.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema, ts_rs::TS)]
        $item
    )*};
}

/// Declares an enum of plain words, and prints each as it appears in JSON.
macro_rules! words {
    ($($(#[$meta:meta])* pub enum $name:ident $body:tt)*) => {$(
        wire! {
            $(#[$meta])*
            #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
            #[serde(rename_all = "snake_case")]
            pub enum $name $body
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, formatter)
            }
        }
    )*};
}

mod approval;
mod budget;
pub mod commands;
mod equipment;
mod error;
mod event;
mod evidence;
pub mod export;
mod factory;
mod flow;
mod frame;
mod handoff;
mod ids;
mod improvement;
mod installation;
mod library;
mod limits;
mod memory;
mod models;
mod operation;
mod profile;
mod receipt;
mod review;
mod runtime;
mod schedule;
mod state;
mod terminal;
mod transcript;
mod upkeep;
mod upstream;
mod verdict;
mod webhook;
mod workspace;

pub use approval::*;
pub use budget::*;
pub use equipment::*;
pub use error::*;
pub use event::*;
pub use evidence::*;
pub use factory::*;
pub use flow::*;
pub use frame::*;
pub use handoff::*;
pub use ids::*;
pub use improvement::*;
pub use installation::*;
pub use library::*;
pub use limits::*;
pub use memory::*;
pub use models::*;
pub use operation::*;
pub use profile::*;
pub use receipt::*;
pub use review::*;
pub use runtime::*;
pub use schedule::*;
pub use state::*;
pub use terminal::*;
pub use transcript::*;
pub use upkeep::*;
pub use upstream::*;
pub use verdict::*;
pub use webhook::*;
pub use workspace::*;

/// Milliseconds since the Unix epoch.
pub type Millis = u64;
