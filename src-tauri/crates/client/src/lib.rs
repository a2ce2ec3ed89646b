//! How a program reaches Reeve's supervisor: finds the data folder, starts the supervisor if none runs,
//! here or over SSH, and carries any number of calls and streams over one connection.

mod client;
mod connection;
mod home;
mod machine;
mod restart;
mod socket;
mod start;

pub use client::{Client, Stream};
pub use home::Home;
pub use machine::{Host, Machine};
pub use socket::Lock;
