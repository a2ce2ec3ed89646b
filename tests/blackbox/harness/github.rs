//! The stand-in for GitHub (tests/github), which the world's `gh` and `git` talk to.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::{Helper, Repo, Value, World, json};

const REMOTE: &str = "git@github.com:acme/app.git";

pub struct GitHub {
    folder: PathBuf,
    hosts: PathBuf,
    _server: Helper,
}

impl GitHub {
    /// Starts it, and signs the world's user in.
    pub fn start(world: &mut World) -> Self {
        let (source, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("github"), world.path("github"));
        let settings = world.home.join(".config/gh");
        [&folder.join("bin"), &settings].iter().for_each(|it| fs::create_dir_all(it).unwrap());
        std::os::unix::fs::symlink(source.join("ssh"), folder.join("bin/ssh")).unwrap();
        world.programs = format!("{}/bin:{}", folder.display(), world.programs);
        let config = format!("version: 1\nhttp_unix_socket: {}/api.sock\n", folder.display());
        fs::write(settings.join("config.yml"), config).unwrap();

        // Nothing in its command line or environment names the world, so a power cut there leaves it running.
        let mut node = std::process::Command::new("node");
        node.arg(source.join("server.mjs")).arg(".").current_dir(&folder).stdout(Stdio::piped());
        let (mut server, mut ready) = (Helper(node.spawn().unwrap()), String::new());
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut ready).unwrap();
        assert_eq!(ready, "ready\n");
        let hub = Self { folder, hosts: settings.join("hosts.yml"), _server: server };
        hub.sign_in(Some("gho_user"));
        hub
    }

    /// `gho_user` is the user's good token. `None` signs out.
    pub fn sign_in(&self, token: Option<&str>) {
        let hosts = token.map(|token| format!("github.com:\n  user: user\n  oauth_token: {token}\n"));
        fs::write(&self.hosts, hosts.unwrap_or_default()).unwrap();
    }

    /// Makes acme/app the repository's `origin`, and pushes `main`, which is protected from then on.
    pub fn publish(&self, repo: &Repo) {
        repo.git(&["remote", "add", "origin", REMOTE]);
        repo.git(&["push", "--quiet", "--no-verify", "--set-upstream", "origin", "main"]);
    }

    /// A teammate's clone.
    pub fn teammate<'a>(&self, world: &'a World, name: &str) -> Repo<'a> {
        let repo = world.folder(name);
        repo.git(&["clone", "--quiet", "-c", "user.name=Teammate", "-c", "user.email=mate@example.com", REMOTE, "."]);
        repo
    }

    /// The bare repository itself, where nothing is protected.
    pub fn remote<'a>(&self, world: &'a World) -> Repo<'a> {
        Repo { world, path: self.folder.join("app.git") }
    }

    /// A teammate's request, such as `POST ~/issues`, where `~` is the repository. It must succeed.
    #[track_caller]
    pub fn api(&self, line: &str, body: Value) -> Value {
        self.api_as("teammate", line, body)
    }

    #[track_caller]
    pub fn api_as(&self, login: &str, line: &str, body: Value) -> Value {
        let (line, body) = (line.replace('~', "/repos/acme/app"), body.to_string());
        let headers = format!("Host: test\r\nAuthorization: token gho_{login}\r\nContent-Length: {}", body.len());
        let (mut stream, mut reply) = (UnixStream::connect(self.folder.join("api.sock")).unwrap(), String::new());
        write!(stream, "{line} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 2"), "{line}: {reply}");
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap_or_default()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.api(&format!("GET {path}"), json!({}))
    }

    /// Opens an issue, and returns its number.
    pub fn issue(&self, title: &str, body: &str) -> u64 {
        self.api("POST ~/issues", json!({"title": title, "body": body}))["number"].as_u64().unwrap()
    }

    /// Runs a shell command as the job `ci` on the head of a pull request. Returns whether it passed.
    pub fn ci(&self, pull: u64, run: &str) -> bool {
        let job = json!({"ref": format!("pull/{pull}/head"), "name": "ci", "run": run});
        self.api("POST /_test/jobs", job)["conclusion"] == "success"
    }

    /// Returns the commit that it makes.
    #[track_caller]
    pub fn squash(&self, pull: u64) -> String {
        super::text(&self.api(&format!("PUT ~/pulls/{pull}/merge"), json!({"merge_method": "squash"}))["sha"]).into()
    }

    /// See tests/github/README.md.
    pub fn fault(&self, fault: Value) {
        self.api("POST /_test/faults", fault);
    }

    pub fn mend(&self) {
        self.api("DELETE /_test/faults", json!({}));
    }
}
