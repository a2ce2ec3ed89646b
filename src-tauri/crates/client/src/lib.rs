//! How a program reaches Reeve's supervisor: finds the data folder, starts the supervisor if none runs,
//! and carries any number of calls and streams over one connection.

mod client;
mod connection;
mod home;
mod socket;
mod start;

pub use client::{Client, Stream};
pub use home::Home;
pub use socket::Lock;
