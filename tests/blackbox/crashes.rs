//! The supervisor is killed at every crash point, and at random moments under load.
//!
//! `REEVE_TEST_KILLS=200` asks for the long form, and `REEVE_TEST_SEED` for other moments.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::harness::*;

const EFFECTS: [&str; 9] =
    ["worktree", "setup", "spawn", "checkpoint", "gate", "landing", "rewind", "removal", "restore"];
const USERS_EDIT: &str = "one\nand an edit that was never committed\n";

/// A connection on which every call gives `None` once the supervisor has died.
struct Link(Socket);

impl Link {
    fn open(world: &World) -> Option<Self> {
        let mut socket = Socket::connect(&world.data).ok()?;
        socket
            .attempt(&json!({"protocol": 1, "client": "test", "authority": ["read", "control", "decide", "admin"]}))?;
        Some(Self(socket))
    }

    fn call(&mut self, command: &str, params: Value, key: &str) -> Option<Value> {
        let mut reply = self.0.attempt(&json!({"v": 1, "id": 1, "command": command, "params": params, "key": key}))?;
        assert!(reply["error"].is_null(), "{command} {params}: {reply}");
        Some(reply["result"].take())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Start,
    Rewind,
    Archive,
    Restore,
    Land,
}

/// One run, as a person takes it through its steps. What a crash left unanswered they ask again, under the same key.
struct Life {
    name: String,
    workspace: Value,
    steps: &'static [Step],
    /// As the supervisor last described it, which is a promise.
    seen: Value,
    /// The checkpoint that holds the agent's work and no more.
    first: Option<u64>,
}

const FULL: &[Step] = &[Step::Start, Step::Rewind, Step::Archive, Step::Restore, Step::Land];
const SHORT: &[Step] = &[Step::Start, Step::Land];

impl Life {
    fn go_on(&mut self, world: &World, link: &mut Link) -> Option<()> {
        while let [step, rest @ ..] = self.steps {
            let (command, params) = self.request(world, *step);
            let reply = link.call(command, params, &format!("{}-{step:?}", self.name))?;
            assert!(self.seen.is_null() || id(&reply) == id(&self.seen), "a repeated start made a second run");
            if reply["revision"].as_u64() > self.seen["revision"].as_u64() {
                self.seen = reply;
            }
            self.settle(link)?;
            self.confirm(world, *step);
            self.steps = rest;
        }
        Some(())
    }

    fn request(&self, world: &World, step: Step) -> (&'static str, Value) {
        let (name, operation) = (&self.name, &self.seen["id"]);
        match step {
            Step::Start => {
                let command = format!("test -e set-up.log && echo {name} > {name}.txt && echo {name} > ignored.log");
                let run = json!({"workspace": self.workspace, "objective": name});
                ("operation.start_custom", json!({"run": run, "command": command}))
            }
            Step::Rewind => {
                assert!(world.worktree(&self.seen).has("ignored.log"));
                ("operation.rewind", json!({"operation": operation, "checkpoint": self.first}))
            }
            Step::Archive => ("operation.archive", json!({"operation": operation})),
            Step::Restore => ("operation.restore", json!({"operation": operation})),
            Step::Land => ("operation.land", json!({"operation": operation})),
        }
    }

    /// Waits until the run is at rest, and resumes it if a crash has interrupted it.
    fn settle(&mut self, link: &mut Link) -> Option<()> {
        let params = json!({"operation": id(&self.seen)});
        let mut look = || {
            self.seen = link.call("operation.get", params.clone(), "get")?;
            if self.seen["status"] == "interrupted" && self.seen["chore"].is_null() {
                let key = format!("{}-resume-{}", self.name, self.seen["revision"]);
                self.seen = link.call("operation.resume", params.clone(), &key)?;
            }
            Some(is_at_rest(&self.seen) && self.seen["status"] != "interrupted")
        };
        eventually("a run to come to rest", || look().map_or(Some(None), |rests| rests.then_some(Some(()))))
    }

    fn confirm(&mut self, world: &World, step: Step) {
        let (run, worktree) = (&self.seen, world.worktree(&self.seen));
        let status = if step == Step::Land { "landed" } else { "review" };
        assert!(run["status"] == status && run["chore_failure"].is_null(), "after {step:?}: {run}");
        assert_eq!(run["archived"].is_null(), step != Step::Archive, "after {step:?}: {run}");
        let checkpoints = items(&run["changes"][0]["checkpoints"]);
        if step == Step::Archive {
            assert!(!worktree.path.exists());
            return;
        }
        let work = [&format!("{}.txt", self.name), "ignored.log"].map(|file| worktree.read(file));
        assert_eq!(work.each_ref().map(|it| it.trim()), [&self.name; 2], "after {step:?}");
        assert!(!worktree.has("draft.txt"), "after {step:?}");
        if step == Step::Rewind {
            // A power cut ends the test's own git too.
            let files = |it: &Value| {
                let listed = eventually("git to outlive a power cut", || {
                    let mut git = world.command("git");
                    git.args(["ls-tree", "--name-only", text(&it["commit"])]).current_dir(&worktree.path);
                    Some(Run::new(git).output()).filter(|output| output.code != -1)
                });
                assert_eq!(listed.code, 0, "{}", listed.stderr);
                listed.stdout()
            };
            assert!(checkpoints.iter().any(|it| files(it).contains("draft.txt")), "the rewind lost a person's edit");
        }
        if self.steps.get(1) == Some(&Step::Rewind) {
            self.first = checkpoints.last().unwrap()["number"].as_u64();
            worktree.write("draft.txt", "a person's edit\n");
        }
    }
}

fn is_at_rest(run: &Value) -> bool {
    run["chore"].is_null() && !["queued", "running", "verifying", "landing"].contains(&text(&run["status"]))
}

struct Scene<'a> {
    repo: Repo<'a>,
    workspace: Value,
    base: String,
    lives: Vec<Life>,
}

impl<'a> Scene<'a> {
    fn new(world: &'a World) -> Self {
        let repo = world.repo("app").policy("setup = ['touch set-up.log']\n[[check]]\nname = 'test'\nrun = 'true'\n");
        let base = repo.commit(&[(".gitignore", "*.log\n")]);
        repo.write("a.txt", USERS_EDIT);
        let workspace = repo.workspace()["id"].take();
        world.crash();
        Self { repo, workspace, base, lives: Vec::new() }
    }

    fn add(&mut self, steps: &'static [Step]) {
        let name = format!("life-{}", self.lives.len());
        self.lives.push(Life { name, workspace: self.workspace.clone(), steps, seen: Value::Null, first: None });
    }

    fn unfinished(&mut self) -> impl Iterator<Item = &mut Life> {
        self.lives.iter_mut().filter(|life| !life.steps.is_empty())
    }

    /// Returns once it listens, or has died already.
    fn serve(&self, variables: &[(&str, &str)]) -> Helper {
        let world = self.repo.world;
        let mut command = world.reeve(&["serve"]).command;
        let mut supervisor = Helper(command.envs(variables.iter().copied()).stderr(Stdio::null()).spawn().unwrap());
        eventually("the supervisor", || (Socket::connect(&world.data).is_ok() || !supervisor.is_alive()).then_some(()));
        supervisor
    }

    /// Takes all lives on at once. True if they all reached their end; false if the supervisor died.
    fn live(&mut self, meanwhile: impl FnOnce()) -> bool {
        let world = self.repo.world;
        std::thread::scope(|scope| {
            let start = |life: &'_ mut Life| Link::open(world).and_then(|mut link| life.go_on(world, &mut link));
            let threads: Vec<_> = self.unfinished().map(|life| scope.spawn(move || start(life))).collect();
            meanwhile();
            threads.into_iter().map(|thread| thread.join().unwrap()).filter(Option::is_none).count() == 0
        })
    }

    /// Lets a new supervisor take over, and looks at everything that must hold after any crash.
    fn recover(&self) -> Helper {
        let (repo, world) = (&self.repo, self.repo.world);
        eventually("every process to end with the supervisor", || world.all_processes().is_empty().then_some(()));
        let supervisor = self.serve(&[]);
        let mut socket = world.socket();
        let runs = eventually("recovery to end", || {
            Some(socket.call("operation.list", json!({"limit": 1000})))
                .filter(|runs| items(runs).iter().all(is_at_rest))
        });
        let runs = items(&runs);
        let journal = socket.call("journal.verify", json!({}));
        assert_eq!(journal["intact"], true, "{journal}");

        let by_name: HashMap<_, _> = runs.iter().map(|run| (text(&run["objective"]), run)).collect();
        assert_eq!(by_name.len(), runs.len(), "a run was started twice");
        for life in self.lives.iter().filter(|life| !life.seen.is_null()) {
            let run = by_name.get(&*life.name).unwrap_or_else(|| panic!("{} is lost", life.name));
            assert!(run["revision"].as_u64() >= life.seen["revision"].as_u64(), "{run} is older than {}", life.seen);
        }

        let commits = repo.git(&["log", "--format=%H %s", &format!("{}..main", self.base)]);
        let landed = runs.iter().filter(|run| run["status"] == "landed");
        let landed = landed.map(|run| format!("{} {}", text(&run["changes"][0]["landed"]), text(&run["objective"])));
        assert_eq!(commits.lines().map(String::from).collect::<BTreeSet<_>>(), landed.collect());
        assert_eq!((repo.git(&["status", "--short"]), repo.read("a.txt")), (" M a.txt".into(), USERS_EDIT.into()));

        let owned = runs.iter().filter(|run| run["archived"].is_null()).map(|run| text(&run["worktree"]));
        let owned: Vec<_> = owned.chain(repo.path.to_str()).collect();
        let listed = repo.git(&["worktree", "list", "--porcelain"]);
        let listed = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(String::from);
        let folders = fs::read_dir(world.data.join("worktrees")).into_iter().flatten();
        for worktree in listed.chain(folders.map(|entry| entry.unwrap().path().display().to_string())) {
            assert!(owned.contains(&&*worktree), "{worktree} belongs to no run");
        }
        supervisor
    }

    /// Every run can still be taken to its landing, and then no effect is left open.
    fn finish(&mut self) {
        assert!(self.live(|| ()), "the supervisor died by itself");
        assert!(self.lives.iter().all(|life| self.repo.has(&format!("{}.txt", life.name))));
        let open = "SELECT count(*) FROM open_effects";
        assert_eq!(self.repo.world.database().query_row(open, [], |row| row.get::<_, u32>(0)), Ok(0));
    }
}

/// The crash points of one full life in their order, each as `NAME:N` for its Nth passing.
fn trace(scene: &mut Scene) -> Vec<String> {
    let log = scene.repo.world.write("points", "");
    let _supervisor = scene.serve(&[("REEVE_CRASH_LOG", &log)]);
    scene.add(FULL);
    scene.finish();
    let (log, mut passed) = (fs::read_to_string(log).unwrap(), HashMap::new());
    let number = |name| format!("{name}:{}", passed.entry(name).and_modify(|count| *count += 1).or_insert(1));
    let points: Vec<_> = log.lines().map(number).collect();
    for point in EFFECTS.iter().flat_map(|kind| ["intended", "done", "recorded"].map(|step| format!("{kind}.{step}:1")))
    {
        assert!(points.contains(&point), "a full life does not pass {point}: {points:?}");
    }
    points
}

/// The quick form goes on from one crash to the next within a run. The long one gives each passing a run of its own.
#[test]
fn a_kill_at_any_crash_point_loses_nothing_and_lands_nothing_twice() {
    let world = World::new();
    let (mut scene, long) = (Scene::new(&world), setting("REEVE_TEST_KILLS").is_some());
    let points: Vec<_> = trace(&mut scene).into_iter().filter(|point| long || point.ends_with(":1")).collect();
    for point in &points {
        eprintln!("killing at {point}");
        let mut supervisor = scene.serve(&[("REEVE_CRASH_AT", point)]);
        let first = scene.lives.len();
        while scene.live(|| ()) {
            assert!(scene.lives.len() == first, "a whole life passed without reaching {point}");
            scene.add(FULL);
        }
        eventually("the supervisor to die", || (!supervisor.is_alive()).then_some(()));
        let _supervisor = scene.recover();
        if long || Some(point) == points.last() {
            scene.finish();
        }
    }
    scene.recover();
    eprintln!("{} kills in {} runs", points.len(), scene.lives.len());
}

/// Every other time, git and all else die with the supervisor, as in a power cut.
#[test]
fn a_kill_at_a_random_moment_under_load_loses_nothing_and_lands_nothing_twice() {
    let (kills, seed) = (setting("REEVE_TEST_KILLS").unwrap_or(6), setting("REEVE_TEST_SEED").unwrap_or(1));
    let mut random = fastrand::Rng::with_seed(seed);
    let world = World::new();
    let mut scene = Scene::new(&world);
    let mut supervisor = scene.serve(&[]);
    for round in 0..kills {
        while scene.unfinished().count() < 4 {
            scene.add(if random.u8(..3) == 0 { FULL } else { SHORT });
        }
        let (delay, power_cut) = (Duration::from_millis(random.u64(..1500)), round % 2 == 1);
        eprintln!("seed {seed}, round {round}: after {delay:?}, power cut: {power_cut}");
        scene.live(|| {
            std::thread::sleep(delay);
            if power_cut {
                world.cut_power();
            }
            drop(supervisor);
        });
        supervisor = scene.recover();
    }
    scene.finish();
    drop(supervisor);
    scene.recover();
    eprintln!("{kills} kills in {} runs", scene.lives.len());
}
