//! A stand-in for a Hugging Face hub, whose files are kept at another address, as the real one's are.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use sha2::{Digest, Sha256};

use crate::harness::*;

/// What goes wrong with a download.
pub enum Fault {
    /// The connection closes after this many bytes.
    Cut(usize),
    /// Nothing more comes after this many.
    Stall(usize),
    Corrupt,
    IgnoreRange,
}

#[derive(Default)]
pub struct State {
    /// By `OWNER/REPOSITORY/FILE`.
    pub files: BTreeMap<String, Vec<u8>>,
    /// For the next downloads, in order.
    pub faults: VecDeque<Fault>,
    /// Where each download was asked to begin.
    pub offsets: Vec<usize>,
    /// The `Authorization` of each request to the hub, and to the storage.
    pub tokens: [Vec<String>; 2],
    stalled: Vec<TcpStream>,
}

pub struct Hub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn start() -> Self {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [url, storage] = listeners.each_ref().map(|it| format!("http://{}", it.local_addr().unwrap()));
        let state = Arc::new(Mutex::new(State::default()));
        for (which, listener) in listeners.into_iter().enumerate() {
            let (state, storage) = (state.clone(), storage.clone());
            std::thread::spawn(move || {
                listener.incoming().flatten().for_each(|stream| state.lock().unwrap().answer(stream, which, &storage));
            });
        }
        Self { url, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    fn answer(&mut self, mut stream: TcpStream, which: usize, storage: &str) {
        let head: Vec<String> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
        self.tokens[which].extend(header("authorization: ").map(String::from));
        let mut reply = |status: &str, length: usize, body: &[u8]| {
            let head = format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n");
            let _ = stream.write_all(&[head.as_bytes(), body].concat());
        };
        if let Some((repository, _)) = path.strip_prefix("/api/models/").and_then(|rest| rest.split_once("tree/")) {
            let files = self.files.keys().filter_map(|file| Some(json!({"path": file.strip_prefix(repository)?})));
            let body = files.collect::<Value>().to_string();
            return reply("200 OK", body.len(), body.as_bytes());
        }
        let Some(file) = self.files.get(&path[1..].replace("/resolve/main", "")) else {
            return reply("404 Not Found", 0, &[]);
        };
        if which == 0 {
            let (commit, hash, size) = ("c".repeat(40), hex::encode(Sha256::digest(file)), file.len());
            let facts = format!("X-Repo-Commit: {commit}\r\nX-Linked-Etag: \"{hash}\"\r\nX-Linked-Size: {size}");
            return reply(&format!("302 Found\r\nLocation: {storage}{path}\r\n{facts}"), 0, &[]);
        }
        let from: usize = header("range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
        self.offsets.push(from);
        let partial = format!("206 Partial Content\r\nContent-Range: bytes {from}-{}/{}", file.len() - 1, file.len());
        let rest = &file[from..];
        match self.faults.pop_front() {
            None => reply(&partial, rest.len(), rest),
            Some(Fault::IgnoreRange) => reply("200 OK", file.len(), file),
            Some(Fault::Corrupt) => reply(&partial, rest.len(), &vec![0; rest.len()]),
            Some(Fault::Cut(bytes)) => reply(&partial, rest.len(), &rest[..bytes]),
            Some(Fault::Stall(bytes)) => {
                reply(&partial, rest.len(), &rest[..bytes]);
                self.stalled.push(stream);
            }
        }
    }
}
