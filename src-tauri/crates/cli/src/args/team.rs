//! The options of `reeve team`.

use clap::{Args, Subcommand};

use super::limits::Spending;

#[derive(Subcommand)]
pub enum TeamCommand {
    /// List the teams
    List,
    /// Show one team
    Show { name: String },
    /// Make a team; its limits are for all of its runs in one day
    Create(TeamFields),
    /// Change the given fields; an empty value clears one
    Edit(TeamFields),
    /// Remove a team; its runs stay
    Remove { name: String },
}

#[derive(Args)]
pub struct TeamFields {
    pub name: String,
    /// Who plays a role, such as sentinel=codex; repeatable, and `ROLE=` takes a member off
    #[arg(long, value_name = "ROLE=PROFILE", value_parser = binding)]
    pub role: Vec<(String, String)>,
    /// Roles whose handoffs a person approves; replaces the list
    #[arg(long, value_name = "ROLE", value_delimiter = ',')]
    pub approve: Option<Vec<String>>,
    /// How many of its agents work at once
    #[arg(long, value_name = "N", value_parser = count)]
    pub max_parallel: Option<Count>,
    #[command(flatten)]
    pub spending: Spending<true>,
}

#[derive(Clone, Copy)]
pub struct Count(pub Option<u32>);

fn count(text: &str) -> Result<Count, std::num::ParseIntError> {
    match text.trim().to_lowercase().as_str() {
        "" | "none" => Ok(Count(None)),
        number => Ok(Count(Some(number.parse()?))),
    }
}

pub fn binding(text: &str) -> Result<(String, String), &'static str> {
    let (role, profile) = text.split_once('=').ok_or("write it as ROLE=PROFILE, such as sentinel=codex")?;
    Ok((role.trim().to_lowercase(), profile.trim().into()))
}
