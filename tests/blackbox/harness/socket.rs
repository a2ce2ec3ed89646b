use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::prelude::*;

use super::{LIMIT, Value, json, text};

/// Speaks the protocol by hand, sharing no code with the product.
pub struct Socket {
    stream: BufReader<UnixStream>,
    /// Responses that came while another was awaited.
    early: VecDeque<Value>,
}

impl Socket {
    pub fn connect(data: &Path) -> io::Result<Self> {
        let folder = File::open(data)?;
        let stream = UnixStream::connect(format!("/proc/self/fd/{}/supervisor.sock", folder.as_raw_fd()))?;
        stream.set_read_timeout(Some(*LIMIT))?;
        stream.set_write_timeout(Some(*LIMIT))?;
        Ok(Self { stream: BufReader::new(stream), early: VecDeque::new() })
    }

    #[track_caller]
    pub fn greet(&mut self, authority: &[&str], terminal: Option<&str>) {
        self.send(&json!({"protocol": 1, "client": "test", "authority": authority, "terminal": terminal}));
        let greeting = self.receive().unwrap();
        assert_eq!(greeting["welcome"]["protocol"], 1, "{greeting}");
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.get_mut().write_all(bytes)
    }

    pub fn send(&mut self, frame: &Value) {
        self.write(format!("{frame}\n").as_bytes()).unwrap();
    }

    /// The next frame; `None` if the supervisor has hung up.
    #[track_caller]
    pub fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        match self.stream.read_line(&mut line) {
            Ok(0) => None,
            Ok(_) => Some(serde_json::from_str(&line).unwrap()),
            Err(error) if error.kind() == io::ErrorKind::ConnectionReset => None,
            Err(error) => panic!("the supervisor sent nothing: {error}"),
        }
    }

    /// Sends a request with a fresh id and key, unless `fields` has its own, and returns the id.
    pub fn request(&mut self, command: &str, params: Value, fields: Value) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        let mut frame = json!({"v": 1, "id": id, "command": command, "params": params, "key": format!("key-{id}")});
        fields.as_object().into_iter().flatten().for_each(|(name, value)| frame[name] = value.clone());
        self.send(&frame);
        id
    }

    /// The next frame that answers this request.
    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        if let Some(at) = self.early.iter().position(|frame| frame["id"] == id) {
            return self.early.remove(at).unwrap();
        }
        loop {
            let frame = self.receive().expect("the supervisor hung up");
            if frame["id"] == id {
                return frame;
            }
            assert!(!frame["id"].is_null(), "{frame}");
            self.early.push_back(frame);
        }
    }

    #[track_caller]
    pub fn exchange(&mut self, command: &str, params: Value, fields: Value) -> Value {
        let id = self.request(command, params, fields);
        self.response(id)
    }

    /// Sends a frame and reads the next, from a supervisor that may die at any moment.
    #[track_caller]
    pub fn attempt(&mut self, frame: &Value) -> Option<Value> {
        self.write(format!("{frame}\n").as_bytes()).ok()?;
        let mut line = String::new();
        if let Err(error) = self.stream.read_line(&mut line) {
            assert_ne!(error.kind(), io::ErrorKind::WouldBlock, "no answer to {frame}");
        }
        line.ends_with('\n').then(|| serde_json::from_str(&line).unwrap())
    }

    /// The result of a command that must succeed.
    #[track_caller]
    pub fn call(&mut self, command: &str, params: Value) -> Value {
        let frame = self.exchange(command, params, Value::Null);
        frame.get("result").unwrap_or_else(|| panic!("{command}: {frame}")).clone()
    }

    /// The error of a command that must fail with this code.
    #[track_caller]
    pub fn refused(&mut self, command: &str, params: Value, code: &str) -> Value {
        let mut frame = self.exchange(command, params, Value::Null);
        assert_eq!(frame["error"]["code"], code, "{command}: {frame}");
        frame["error"].take()
    }

    /// Opens a stream, to read with [`Self::item`].
    pub fn stream(&mut self, command: &str, params: Value) -> u64 {
        self.request(command, params, Value::Null)
    }

    #[track_caller]
    pub fn item(&mut self, stream: u64) -> Value {
        let frame = self.response(stream);
        frame.get("item").unwrap_or_else(|| panic!("the stream ended: {frame}")).clone()
    }
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

#[track_caller]
pub fn unbase64(data: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(text(data)).unwrap()
}
