//! A real PostgreSQL on 127.0.0.1:5432 of the tests' own network, for the one test that needs it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::harness::*;

pub const SERVER: &str = "postgres://dev@127.0.0.1:5432";

pub struct Postgres {
    server: Child,
    programs: String,
    _folder: TempDir,
}

/// It refuses to run as root. Where root is only a user in a namespace, there is no other user to become.
fn unprivileged(programs: &str, arguments: &str) -> Command {
    let has_others = fs::read_to_string("/proc/self/uid_map").unwrap().split_whitespace().last() != Some("1");
    let wrapper =
        if has_others { "setpriv --reuid=65534 --regid=65534 --clear-groups" } else { "unshare --map-user=65534" };
    let mut command = Command::new("env");
    command.args(wrapper.split(' ').chain(arguments.split(' '))).env("PATH", programs);
    command
}

impl Postgres {
    /// Starts it, and puts its programs on the world's `PATH`.
    pub fn start(world: &mut World) -> Self {
        // Debian keeps them off it.
        let versions =
            fs::read_dir("/usr/lib/postgresql").into_iter().flatten().map(|it| it.unwrap().path().join("bin"));
        let newest: Option<PathBuf> = versions.filter(|bin| bin.join("initdb").exists()).max();
        world.programs = newest.iter().fold(world.programs.clone(), |rest, bin| format!("{}:{rest}", bin.display()));
        let (programs, folder) = (world.programs.clone(), tempfile::tempdir_in("/var/tmp").unwrap());
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();

        let mut init = unprivileged(&programs, "initdb --no-sync --no-locale --auth=trust --username=dev data");
        init.current_dir(&folder);
        Run::new(init).exits(0);
        let settings = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c autovacuum=off";
        let mut serve = unprivileged(&programs, &format!("postgres -D data {settings}"));
        let server = serve.current_dir(&folder).stderr(Stdio::null()).spawn().unwrap();
        let mut postgres = Self { server, programs, _folder: folder };
        eventually("PostgreSQL to answer", || {
            assert!(postgres.server.try_wait().unwrap().is_none(), "PostgreSQL has ended");
            (postgres.psql("postgres", "SELECT 1").output().code == 0).then_some(())
        });
        postgres
    }

    fn psql(&self, database: &str, sql: &str) -> Run {
        let mut command = Command::new("psql");
        command.args(["-XAtc", sql, &format!("{SERVER}/{database}")]).env("PATH", &self.programs);
        Run::new(command)
    }

    /// One line for each row.
    #[track_caller]
    pub fn query(&self, database: &str, sql: &str) -> String {
        self.psql(database, sql).exits(0).stdout().trim_end().into()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Its immediate shutdown, which takes its children and its shared memory along.
        let _ = kill_process(Pid::from_child(&self.server), Signal::QUIT);
        let _ = self.server.wait();
    }
}
