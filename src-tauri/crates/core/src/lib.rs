//! Reeve's rules, as pure functions: no I/O and no clock. Times and ids arrive as arguments.

pub mod amounts;
pub mod announce;
pub mod budget;
pub mod contest;
pub mod factory;
pub mod flow;
pub mod gate;
pub mod handoff;
pub mod landing;
pub mod naming;
pub mod operation;
pub mod replay;
pub mod report;
pub mod risk;
pub mod schedule;
pub mod slot;
mod steps;
pub mod timetable;
pub mod upstream;

#[cfg(test)]
mod flow_tests;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod replay_properties;
#[cfg(test)]
mod tests;
