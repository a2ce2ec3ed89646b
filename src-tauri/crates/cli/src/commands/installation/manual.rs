//! Completions, man pages and the reference, all made from the command line's own definition.

use clap::{Arg, Command, CommandFactory};
use reeve_contracts::{ApiError, ErrorCode, Result};

use crate::args::{Cli, ManualCommand};
use crate::exit::Exit;
use crate::output;

const PREFACE: &str = "\
# Command reference

`reeve manual markdown` writes this page. [The CLI](cli.md) explains JSON, exit codes and how the commands fit together.
";

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "reeve", &mut script);
    output::bytes(&script);
    Ok(Exit::Done)
}

pub fn write(command: ManualCommand) -> Result<Exit> {
    match command {
        ManualCommand::Man { folder } => {
            std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder)).map_err(
                |error| ApiError::new(ErrorCode::Storage, format!("Cannot write in {}: {error}", folder.display())),
            )?;
        }
        ManualCommand::Markdown => {
            let mut root = Cli::command().disable_help_subcommand(true);
            root.build();
            let global = root.get_arguments().filter(|it| it.is_global_set());
            let mut page = format!("{PREFACE}\nEvery command takes:\n\n{}", global.map(option).collect::<String>());
            root.get_subcommands().for_each(|command| section(command, &mut page));
            output::bytes(page.as_bytes());
        }
    }
    Ok(Exit::Done)
}

fn section(command: &Command, page: &mut String) {
    let name = command.get_bin_name().unwrap_or_default();
    let level = "#".repeat(name.split(' ').count());
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let own = command.get_arguments().filter(|it| !it.is_global_set() && !it.is_hide_set() && it.get_id() != "help");
    let (positional, named): (Vec<_>, Vec<_>) = own.partition(|it| it.is_positional());
    let usage: String = positional.iter().map(|it| format!(" `{it}`")).collect();
    page.push_str(&format!("\n{level} {name}{usage}\n\n{about}.\n"));
    let explained = positional.into_iter().filter(|it| it.get_help().is_some());
    let options: String = explained.chain(named).map(option).collect();
    if !options.is_empty() {
        page.push_str(&format!("\n{options}"));
    }
    command.get_subcommands().filter(|it| !it.is_hide_set()).for_each(|command| section(command, page));
}

fn option(argument: &Arg) -> String {
    let short = argument.get_short().filter(|_| argument.get_long().is_some()).map(|it| format!("-{it}, "));
    let help = argument.get_help().map(|help| format!(": {help}")).unwrap_or_default();
    let default = argument.get_default_values().first().filter(|_| argument.get_action().takes_values());
    let default = default.map(|value| format!(" [default: {}]", value.display())).unwrap_or_default();
    let aliases: String = argument.get_visible_aliases().iter().flatten().map(|it| format!("--{it}, ")).collect();
    format!("- `{}{aliases}{argument}`{help}{default}\n", short.unwrap_or_default())
}
