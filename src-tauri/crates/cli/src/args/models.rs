//! The command line of local models.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum ModelsCommands {
    /// Download, list and serve models that run on this machine
    #[command(subcommand)]
    Model(ModelCommand),
}

#[derive(Subcommand)]
pub enum ModelCommand {
    /// Show the installed models, the downloads, and the models on offer
    List,
    /// Download a model from Hugging Face, or continue a download that stopped
    Pull {
        /// A name from `reeve model list` (such as embeddings or reranker), OWNER/REPOSITORY[:QUANTIZATION] or
        /// OWNER/REPOSITORY/FILE.gguf [default: the chat model that suits this machine's memory]
        source: Option<String>,
        /// What to call it
        #[arg(long)]
        name: Option<String>,
        /// Return at once, and let it download in the background
        #[arg(long)]
        detach: bool,
    },
    /// Stop a download, and keep what has arrived
    Cancel { name: String },
    /// Use a GGUF file that you have, from where it is
    Add {
        file: PathBuf,
        /// What to call it
        #[arg(long)]
        name: Option<String>,
        /// Tokens of prompt and reply together [default: what it was trained for, up to 32768]
        #[arg(long, value_name = "TOKENS")]
        context: Option<u32>,
    },
    /// Forget a model, and delete its files if Reeve downloaded them
    Remove { name: String },
    /// Check a GGUF file, and show what it holds
    Inspect { file: PathBuf },
    /// Serve models over an OpenAI-compatible API. Reeve starts one for its own use when it needs it
    Serve(ServeModels),
}

#[derive(Args)]
pub struct ServeModels {
    /// GGUF files to serve beside the installed models, each under its name without .gguf
    pub files: Vec<PathBuf>,
    /// A loopback address. Port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8484")]
    pub listen: SocketAddr,
    /// Listen on a Unix socket instead
    #[arg(long, value_name = "PATH", conflicts_with = "listen")]
    pub socket: Option<PathBuf>,
    /// [default: one for each core]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Unload a model that has not been used for this long
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = humantime::parse_duration)]
    pub idle: Duration,
    /// Exit when stdin closes
    #[arg(long, hide = true)]
    pub supervised: bool,
}
