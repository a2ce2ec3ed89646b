use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{Repo, Run, Socket, Value, eventually, id, items, json, kill, text};

/// One user's machine: a home folder, a data folder and repositories. Its supervisor stops when it is dropped.
pub struct World {
    root: TempDir,
    /// `HOME`.
    pub home: PathBuf,
    /// `REEVE_HOME`.
    pub data: PathBuf,
    /// `PATH`.
    pub programs: String,
}

impl World {
    pub fn new() -> Self {
        assert!(
            std::env::var_os("REEVE_TEST_OFFLINE").is_some(),
            "these tests start agents, so they run only inside tests/offline: tests/offline cargo test -p reeve-tests"
        );
        // Not /tmp, which the sandbox replaces.
        let root = tempfile::Builder::new().prefix("reeve-test.").tempdir_in("/var/tmp").unwrap();
        let (home, data) = (root.path().join("home"), root.path().join("data"));
        let offline_home = PathBuf::from(std::env::var_os("HOME").unwrap());
        fs::create_dir_all(home.join(".config/opencode/node_modules")).unwrap();
        let opencode = [".config/opencode/opencode.json", ".config/opencode/package-lock.json"];
        for file in [".gitconfig", ".codex/config.toml", ".gemini/settings.json"].into_iter().chain(opencode) {
            fs::create_dir_all(home.join(file).parent().unwrap()).unwrap();
            fs::copy(offline_home.join(file), home.join(file)).unwrap();
        }
        Self { root, home, data, programs: std::env::var("PATH").unwrap() }
    }

    /// A place beside the repositories, which agents can read but not write.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name).to_str().unwrap().into()
    }

    /// A repository on `main` with one commit, of `README.md` and `a.txt`, and no checks.
    pub fn repo(&self, name: &str) -> Repo<'_> {
        self.repo_with(name, &[])
    }

    /// As [`Self::repo`], with these options for `git init`.
    pub fn repo_with(&self, name: &str, options: &[&str]) -> Repo<'_> {
        let repo = self.folder(name);
        repo.git(&[&["init", "--quiet", "--initial-branch=main"], options].concat());
        repo.commit(&[("README.md", "# Sample\n"), ("a.txt", "one\n")]);
        repo
    }

    /// A folder that need not be a repository.
    pub fn folder(&self, name: &str) -> Repo<'_> {
        fs::create_dir_all(self.path(name)).unwrap();
        Repo { world: self, path: self.path(name) }
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env("HOME", &self.home).env("REEVE_HOME", &self.data).env("GIT_CONFIG_NOSYSTEM", "1");
        // Unset, it would default to the developer's own bus, and so to their keyring.
        command.env("DBUS_SESSION_BUS_ADDRESS", self.bus()).env("PATH", &self.programs);
        command.env("TEST_WORLD", self.root.path()).current_dir(self.root.path());
        command
    }

    /// The address of the session bus. Nothing listens there unless a test starts it.
    pub fn bus(&self) -> String {
        format!("unix:path={}", self.path("bus").display())
    }

    /// Writes `config.toml`, for the next supervisor.
    pub fn configure(&self, toml: impl AsRef<[u8]>) {
        fs::create_dir_all(&self.data).unwrap();
        fs::write(self.data.join("config.toml"), toml).unwrap();
    }

    /// Adds the runtime and the profile `wren`: a small ACP agent (tests/fixtures/wren) that plays the scripted model.
    pub fn with_wren(self) -> Self {
        self.manifest("wren.toml", super::WREN);
        self
    }

    pub fn manifest(&self, file: &str, toml: impl AsRef<[u8]>) {
        fs::create_dir_all(self.data.join("runtimes")).unwrap();
        fs::write(self.data.join("runtimes").join(file), toml).unwrap();
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data.join("reeve.db")).unwrap()
    }

    pub fn worktree(&self, operation: &Value) -> Repo<'_> {
        Repo { world: self, path: text(&operation["worktree"]).into() }
    }

    /// `reeve`, outside any repository.
    pub fn reeve(&self, arguments: &[&str]) -> Run {
        let tests = std::env::current_exe().unwrap();
        let binary = tests.ancestors().nth(2).unwrap().join("reeve");
        assert!(binary.exists(), "build it first: cargo build -p reeve-cli");
        let mut command = self.command(binary);
        command.args(arguments);
        Run::new(command)
    }

    /// A connection with every authority class. Starts the supervisor if none runs.
    pub fn socket(&self) -> Socket {
        self.socket_with(&["read", "control", "decide", "terminal", "admin"])
    }

    pub fn socket_with(&self, authority: &[&str]) -> Socket {
        let mut socket = self.dial();
        socket.greet(authority, None);
        socket
    }

    /// A connection on which nothing has been said yet.
    pub fn dial(&self) -> Socket {
        Socket::connect(&self.data).unwrap_or_else(|_| {
            self.reeve(&["workspace", "list"]).json(0);
            Socket::connect(&self.data).unwrap()
        })
    }

    pub fn show(&self, operation: &Value) -> Value {
        self.reeve(&["show", id(operation)]).json(0)
    }

    /// `reeve wait`, which must exit with this code.
    #[track_caller]
    pub fn wait(&self, operation: &Value, code: i32) -> Value {
        self.reeve(&["wait", id(operation)]).json(code)
    }

    /// The operation, once the condition holds of it.
    #[track_caller]
    pub fn until(&self, operation: &Value, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut socket = self.socket();
        eventually(what, || Some(socket.call("operation.get", json!({"operation": id(operation)}))).filter(&holds))
    }

    #[track_caller]
    pub fn reaches(&self, operation: &Value, status: &str) -> Value {
        self.until(operation, status, |it| it["status"] == status)
    }

    pub fn journal(&self) -> Vec<Value> {
        let (mut socket, mut entries) = (self.socket(), Vec::new());
        loop {
            match items(&socket.call("journal.list", json!({"after": entries.len()}))) {
                [] => return entries,
                page => entries.extend_from_slice(page),
            }
        }
    }

    /// The transcript, as a person reads it.
    pub fn logs(&self, operation: &Value) -> String {
        self.reeve(&["logs", id(operation)]).exits(0).stdout()
    }

    #[track_caller]
    pub fn until_logged(&self, operation: &Value, line: &str) {
        eventually(line, || self.logs(operation).lines().any(|it| it.strip_prefix("│ ") == Some(line)).then_some(()));
    }

    #[track_caller]
    pub fn until_warm(&self) {
        eventually("a warm checkout", || {
            let mut logs = fs::read_dir(self.data.join("logs")).unwrap().flatten();
            logs.any(|log| fs::read_to_string(log.path()).unwrap().contains("a warm checkout")).then_some(())
        });
    }

    /// A shell command that waits until [`Self::open`] is called with the same name.
    pub fn gate(&self, name: &str) -> String {
        format!("until [ -e '{}' ]; do sleep 0.05; done", self.path(name).display())
    }

    pub fn open(&self, gate: &str) {
        self.write(gate, "");
    }

    pub fn supervisor(&self) -> u64 {
        self.reeve(&["status"]).json(0)["pid"].as_u64().unwrap()
    }

    /// Ends the supervisor as a crash would.
    pub fn crash(&self) {
        self.crash_at_once(self.supervisor());
    }

    /// The same, with no time spent on asking for its pid.
    pub fn crash_at_once(&self, pid: u64) {
        kill(pid);
        eventually("the supervisor to die", || self.all_processes().iter().all(|it| it.0 != pid).then_some(()));
        // Its command line goes before its descriptors do.
        eventually("its socket to close", || Socket::connect(&self.data).is_err().then_some(()));
    }

    /// Ends every process of this world at one instant, git included, so that none can tidy up.
    pub fn cut_power(&self) {
        let signal = |(pid, _): &(u64, String), signal| _ = kill_process(Pid::from_raw(*pid as i32).unwrap(), signal);
        let mut stopped = Vec::new();
        while let Some(next) = self.all_processes().into_iter().find(|it| !stopped.contains(it)) {
            signal(&next, Signal::STOP);
            stopped.push(next);
        }
        // Children first: the death of its parent would wake a stopped git with a SIGHUP.
        stopped.iter().rev().for_each(|it| signal(it, Signal::KILL));
        eventually("everything to die", || {
            let left = self.all_processes();
            left.iter().for_each(|it| signal(it, Signal::KILL));
            (left.is_empty() && Socket::connect(&self.data).is_err()).then_some(())
        });
    }

    /// The command lines of what runs in this world, apart from its supervisor.
    pub fn processes(&self) -> Vec<String> {
        self.all_processes().into_iter().map(|it| it.1).filter(|line| !line.contains("reeve serve")).collect()
    }

    pub fn all_processes(&self) -> Vec<(u64, String)> {
        let read = |pid: u64, file| {
            String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()).replace('\0', " ")
        };
        let root = self.root.path().to_str().unwrap();
        let pids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let ours = pids.filter(|pid| read(*pid, "environ").contains(root) || read(*pid, "cmdline").contains(root));
        ours.map(|pid| (pid, read(pid, "cmdline").trim_end().into())).collect()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let _ = self.reeve(&["stop"]).command.output();
        if std::thread::panicking() {
            let logs = fs::read_dir(self.data.join("logs")).into_iter().flatten().flatten();
            logs.for_each(|log| eprintln!("{}", fs::read_to_string(log.path()).unwrap_or_default()));
        }
    }
}
