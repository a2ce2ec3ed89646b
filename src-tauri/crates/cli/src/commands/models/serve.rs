//! The two commands that open a model themselves, with no supervisor.

use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::Path;

use reeve_client::Home;
use reeve_contracts::{ApiError, ErrorCode, LocalModel, ModelKind, Result};
use reeve_inference::{Entry, Kind, Server};
use serde_json::json;
use tokio::net::{TcpListener, UnixListener};

use crate::args::ServeModels;
use crate::exit::Exit;
use crate::view::text::{fields, line};
use crate::{output, view};

fn unusable(error: reeve_inference::Error) -> ApiError {
    ApiError::new(ErrorCode::InvalidRequest, error.to_string())
        .hint("Reeve runs whole GGUF files of the llama, qwen2 and qwen3 architectures, such as a Q4_K_M or a Q8_0.")
}

pub fn inspect(file: &Path, json: bool) -> Result<Exit> {
    let found = reeve_inference::inspect(file).map_err(unusable)?;
    if json {
        output::json(&found)?;
    } else {
        output::print(&fields(&[
            ("Architecture", line(&found.architecture)),
            ("Quantization", line(&found.quantization)),
            ("Trained context", format!("{} tokens", found.trained_context)),
            ("Size", view::size(found.bytes)),
        ]));
    }
    Ok(Exit::Done)
}

pub async fn serve(home: &Home, json: bool, arguments: ServeModels) -> Result<Exit> {
    let ServeModels { files, listen, socket, threads, idle, supervised } = arguments;
    let mut given = Vec::new();
    for path in files {
        let context = reeve_inference::inspect(&path).map_err(unusable)?.context;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        given.push(Entry { name, kind: Kind::Chat, path, context });
    }
    let root = home.path().to_owned();
    let catalog =
        move || given.iter().cloned().chain(reeve_supervisor::installed_models(&root).into_iter().map(entry)).collect();
    let threads = threads.map(usize::from).or_else(|| std::env::var("REEVE_MODEL_THREADS").ok()?.parse().ok());
    let server = Server::new(Box::new(catalog), threads, idle).map_err(unusable)?;
    if supervised {
        std::thread::spawn(|| {
            let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
            std::process::exit(0);
        });
    }
    let announce = |address: String| match json {
        true => output::json(&json!({"address": address, "pid": std::process::id()})),
        false => {
            output::print(&format!("Serving models at {address}"));
            Ok(())
        }
    };
    let cannot_listen = |error: std::io::Error| {
        ApiError::new(ErrorCode::InvalidRequest, format!("Cannot listen there: {error}"))
            .hint("Give another --listen or --socket.")
    };
    if let Some(path) = socket {
        let listener = bind(&path).map_err(cannot_listen)?;
        announce(path.display().to_string())?;
        server.on_socket(listener).await?;
    } else if listen.ip().is_loopback() {
        let listener = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        announce(format!("http://{}/v1", listener.local_addr()?))?;
        server.on_port(listener).await?;
    } else {
        return Err(ApiError::new(ErrorCode::InvalidRequest, format!("{listen} is not a loopback address"))
            .hint("The server asks for no key, so it serves only this machine. Use 127.0.0.1."));
    }
    Ok(Exit::Done)
}

fn entry(model: LocalModel) -> Entry {
    let kind = match model.kind {
        ModelKind::Chat => Kind::Chat,
        ModelKind::Embeddings => Kind::Embeddings,
        ModelKind::Reranker => Kind::Reranker,
    };
    Entry { name: model.name, kind, path: model.path.into(), context: model.context as usize }
}

/// Takes the place of a socket that nothing listens on, and of nothing else.
fn bind(path: &Path) -> std::io::Result<UnixListener> {
    let is_socket = path.symlink_metadata().is_ok_and(|about| about.file_type().is_socket());
    if is_socket && std::os::unix::net::UnixStream::connect(path).is_err() {
        std::fs::remove_file(path)?;
    }
    let listener = UnixListener::bind(path)?;
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
    Ok(listener)
}
