use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::{Run, Value, World};

pub struct Repo<'a> {
    pub world: &'a World,
    pub path: PathBuf,
}

impl Repo<'_> {
    /// What git prints, trimmed. It must succeed.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut command = self.world.command("git");
        command.args(arguments).current_dir(&self.path);
        Run::new(command).exits(0).stdout().trim_end().into()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes an executable shell script.
    pub fn script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    /// Commits these files, and no other, as the user.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (name, content) in files {
            self.write(name, content);
            self.git(&["add", "--", name]);
        }
        self.git(&["commit", "--quiet", "--no-verify", "--message", "Work of the user's"]);
        self.head()
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// Commits `.reeve/config.toml`.
    pub fn policy(self, toml: &str) -> Self {
        self.commit(&[(".reeve/config.toml", toml)]);
        self
    }

    /// Commits a policy with one check, named `test`, and with no repair rounds. It warms no checkout, which a
    /// loaded machine would otherwise do in the background.
    pub fn check(self, run: &str) -> Self {
        self.policy(&format!("[[check]]\nname = 'test'\nrun = '''{run} '''\n[gate]\nmax_rounds = 0\nwarm = false\n"))
    }

    pub fn reeve(&self, arguments: &[&str]) -> Run {
        let mut run = self.world.reeve(arguments);
        run.command.current_dir(&self.path);
        run
    }

    /// `reeve run` with a shell command as the agent.
    pub fn run(&self, agent: &str, options: &[&str]) -> Run {
        self.reeve(&[&["run", "Do the work", "--command", agent], options].concat())
    }

    /// As [`Self::run`], detached.
    pub fn start(&self, agent: &str, options: &[&str]) -> Value {
        self.run(agent, &[&["--detach"], options].concat()).json(0)
    }

    pub fn workspace(&self) -> Value {
        self.reeve(&["workspace", "add"]).json(0)
    }
}
