//! The `reeve` command: a client of the supervisor that decides nothing itself, and with `serve` the supervisor.

mod args;
mod commands;
mod elsewhere;
mod exit;
mod footprint;
mod input;
mod live;
mod output;
mod progress;
mod prompt;
mod session;
mod tui;
mod view;

use clap::Parser;
use reeve_contracts::{ApiError, ErrorCode, Result};

use crate::args::Cli;
use crate::exit::Exit;

fn main() {
    if let Some(code) = reeve_supervisor::internal_job() {
        std::process::exit(code);
    }
    let exit = match Cli::try_parse() {
        Ok(cli) => {
            let json = cli.json;
            run(cli).unwrap_or_else(|error| {
                output::error(&error, json);
                Exit::Failed
            })
        }
        Err(error) => usage(&error),
    };
    std::process::exit(exit as i32);
}

fn run(cli: Cli) -> Result<Exit> {
    let serves = matches!(cli.command, args::Command::Serve);
    if matches!(cli.command, args::Command::Acp) {
        // Loading the program and reading its arguments touched pages that it will not need again.
        footprint::give_back_code();
    }
    let runtime = if serves {
        footprint::use_one_heap();
        tokio::runtime::Builder::new_multi_thread()
    } else {
        tokio::runtime::Builder::new_current_thread()
    }
    // An unoptimised build of the engine's nested futures outgrows the usual 2 MiB. Untouched pages cost nothing.
    .thread_stack_size(16 << 20)
    .enable_all()
    // Threads that block stop some seconds after the work has.
    .on_thread_stop(move || {
        footprint::give_back_heap();
        if serves {
            footprint::give_back_code();
        }
    })
    .build()?;
    let outcome = runtime.block_on(commands::dispatch(cli));
    // Dropping it would wait for threads that read a terminal.
    runtime.shutdown_background();
    outcome
}

fn usage(error: &clap::Error) -> Exit {
    let json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    if json && error.use_stderr() {
        let text = error.to_string();
        let fact = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let fact = fact.split_whitespace().collect::<Vec<_>>().join(" ");
        output::error(
            &ApiError::new(ErrorCode::InvalidRequest, fact).hint("`reeve help COMMAND` shows its usage."),
            true,
        );
    } else {
        // If the stream is closed, there is nobody to tell.
        let _ = error.print();
    }
    if error.use_stderr() { Exit::Usage } else { Exit::Done }
}
