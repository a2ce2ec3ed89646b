//! HTTP by hand, so that a test can send any header, and see a connection end.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crate::harness::*;

/// A gateway, as the holder of one token sees it.
#[derive(Clone)]
pub struct Http {
    pub port: u16,
    pub secret: String,
}

pub struct Reply {
    pub status: u16,
    head: Vec<String>,
    body: BufReader<TcpStream>,
}

pub struct Event {
    pub name: String,
    pub id: Option<u64>,
    pub data: Value,
}

impl Http {
    pub fn dial(&self) -> TcpStream {
        let socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        socket.set_read_timeout(Some(*LIMIT)).unwrap();
        socket
    }

    /// As HTTP/1.0, whose replies have no chunks. A header replaces the usual one, and an empty one removes it.
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (host, length) = (format!("127.0.0.1:{}", self.port), body.len().to_string());
        let bearer = format!("Bearer {}", self.secret);
        let usual = [("Host", &*host), ("Authorization", &*bearer), ("Content-Length", &*length)];
        let kept = usual.iter().filter(|(name, _)| headers.iter().all(|given| given.0 != *name));
        let mut head = format!("{line} HTTP/1.0\r\n");
        head.extend(
            kept.chain(headers).filter(|it| !it.1.is_empty()).map(|(name, value)| format!("{name}: {value}\r\n")),
        );
        let mut socket = self.dial();
        socket.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
        socket
    }

    #[track_caller]
    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        Reply::read(self.send(&format!("GET {path}"), headers, ""))
    }

    #[track_caller]
    pub fn post(&self, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        Reply::read(self.send(&format!("POST {path}"), headers, body))
    }

    #[track_caller]
    pub fn command(&self, name: &str, headers: &[(&str, &str)], params: &Value) -> Reply {
        self.post(&format!("/v1/commands/{name}"), headers, &params.to_string())
    }
}

impl Reply {
    #[track_caller]
    pub fn read(socket: TcpStream) -> Self {
        let mut body = BufReader::new(socket);
        let head: Vec<_> = body.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        Self { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), head, body }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn json(mut self, status: u16) -> Value {
        let mut body = String::new();
        self.body.read_to_string(&mut body).unwrap();
        assert_eq!((self.status, self.header("content-type")), (status, Some("application/json")), "{body:.2000}");
        serde_json::from_str(&body).unwrap()
    }

    /// The message of this error.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        let body = self.json(status);
        assert_eq!(body["error"]["code"], code, "{body}");
        text(&body["error"]["message"]).into()
    }

    /// `None` once the stream has ended.
    #[track_caller]
    pub fn event(&mut self) -> Option<Event> {
        assert_eq!((self.status, self.header("content-type")), (200, Some("text/event-stream")));
        let (mut name, mut id, mut data) = (String::new(), None, None);
        let start = std::time::Instant::now();
        for line in self.body.by_ref().lines() {
            // Keep-alives would put the socket's own limit off for ever.
            assert!(start.elapsed() < *LIMIT, "gave up waiting for an event");
            let line = line.unwrap();
            match line.split_once(": ") {
                Some(("event", value)) => name = value.into(),
                Some(("id", value)) => id = Some(value.parse().unwrap()),
                Some(("data", value)) => data = Some(serde_json::from_str(value).unwrap()),
                _ if line.is_empty() && data.is_some() => break,
                _ => {}
            }
        }
        Some(Event { name, id, data: data? })
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&Event) -> bool) -> Event {
        std::iter::from_fn(|| self.event()).find(|event| holds(event)).expect("the stream ended")
    }

    pub fn rest(mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.event()).collect()
    }
}
