//! The commands of local models.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {}
