//! The commands of providers, MCP servers and skills.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {}
