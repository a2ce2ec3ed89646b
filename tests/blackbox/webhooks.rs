//! What webhooks are told, against a server on the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::harness::*;

const TOKEN: &str = "s3cr3t-t0ken";
const OK: &str = "204 No Content";

struct Receiver {
    url: String,
    bodies: Arc<Mutex<Vec<Value>>>,
}

impl Receiver {
    /// Gives these answers in turn, and then accepts everything.
    fn start(answers: &'static [&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, bodies) =
            (format!("http://{}/hook/{TOKEN}", listener.local_addr().unwrap()), Arc::new(Mutex::new(Vec::new())));
        let received = bodies.clone();
        std::thread::spawn(move || {
            for (stream, answer) in listener.incoming().zip(answers.iter().chain(std::iter::repeat(&OK))) {
                let mut stream = BufReader::new(stream.unwrap());
                let head: Vec<_> =
                    (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                assert_eq!(head[0], format!("POST /hook/{TOKEN} HTTP/1.1"));
                let mut body =
                    vec![
                        0;
                        head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap()
                    ];
                stream.read_exact(&mut body).unwrap();
                received.lock().unwrap().push(serde_json::from_slice(&body).unwrap());
                let _ = write!(stream.get_mut(), "HTTP/1.1 {answer}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
            }
        });
        Self { url, bodies }
    }

    fn add(&self, world: &World, name: &str, options: &[&str]) -> Value {
        world.reeve(&[&["webhook", "add", name], options].concat()).stdin(format!("{}\n", self.url)).json(0)
    }

    fn until(&self, count: usize) -> Value {
        eventually("messages", || Some(self.bodies.lock().unwrap().clone()).filter(|all| all.len() >= count)).into()
    }
}

fn last_once(world: &World, status: &str) -> Value {
    let mut socket = world.socket();
    eventually(status, || {
        Some(socket.call("webhook.list", json!({}))[0]["last"].take()).filter(|it| it["status"] == status)
    })
}

#[test]
fn webhooks_hear_of_review_landing_and_failure_and_no_text_mentions_anybody() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let [plain, slack, discord] = [(); 3].map(|()| Receiver::start(&[]));
    plain.add(&world, "plain", &[]);
    slack.add(&world, "slack", &["--format", "slack", "--on", "failed"]);
    discord.add(&world, "discord", &["--format", "discord", "--on", "failed"]);

    let run = repo.run("echo two > b.txt", &[]).json(0);
    repo.reeve(&["land", id(&run)]).json(0);
    repo.reeve(&["run", "<!channel> @everyone ``` *now*", "--command", "exit 3"]).json(1);

    let told = plain.until(3);
    assert_eq!(column(&told, "event"), ["needs_you", "landed", "failed"]);
    assert_eq!((&told[1]["operation"]["id"], text(&told[1]["operation"]["commit"])), (&run["id"], &*repo.head()));
    let (slack, discord) = (&slack.until(1)[0], &discord.until(1)[0]);
    assert_eq!(slack["blocks"][1]["text"]["type"], "plain_text");
    assert_contains(text(&slack["blocks"][1]["text"]["text"]), "&lt;!channel&gt;");
    assert!(!slack.to_string().contains('<') && !text(&slack["text"]).contains("now"));
    assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
    assert_eq!(text(&discord["content"]).matches('`').count(), 6);
}

#[test]
fn a_scheduled_run_that_cannot_start_is_a_failure_too() {
    let world = World::new();
    let (repo, receiver) = (world.repo("app"), Receiver::start(&[]));
    receiver.add(&world, "team", &["--on", "failed"]);
    repo.reeve(&["cron", "add", "nightly", "17 3 29 2 *", "--command", "true", "--tz", "UTC"]).json(0);
    repo.reeve(&["workspace", "remove", "."]).json(0);
    world.reeve(&["stop"]).json(0);
    world.database().execute("UPDATE schedules SET body = json_set(body, '$.next[0]', 0)", ()).unwrap();
    last_once(&world, "delivered");
    assert_eq!(column(&receiver.until(1), "schedule"), ["nightly"]);
}

#[test]
fn a_busy_server_is_tried_again_and_a_redirect_is_not_followed() {
    let world = World::new();
    let receiver = Receiver::start(&[
        "429 Too Many Requests\r\nretry-after: 0.1",
        OK,
        "307 Temporary Redirect\r\nlocation: /else",
    ]);
    receiver.add(&world, "team", &[]);
    world.repo("app").run("exit 1", &[]).json(1);
    assert_eq!(last_once(&world, "delivered")["attempts"], 2);

    assert_contains(text(&world.reeve(&["webhook", "test", "team"]).json(1)["detail"]), "307");
    assert_contains(&world.reeve(&["webhook", "list"]).exits(0).stdout(), "redirects are not followed");
    assert_eq!(column(&receiver.until(3), "event"), ["failed", "failed", "test"]);
}

#[test]
fn a_message_that_may_have_arrived_before_a_crash_is_not_sent_again() {
    let world = World::new();
    let (repo, receiver) = (world.repo("app"), Receiver::start(&[]));
    world.reeve(&["workspace", "list"]).env("REEVE_CRASH_AT", "webhook.done").json(0);
    receiver.add(&world, "team", &[]);
    let doomed = world.supervisor();
    let first = repo.start(&format!("{}; exit 1", world.gate("go")), &[]);
    world.open("go");
    eventually("the crash", || world.all_processes().iter().all(|it| it.0 != doomed).then_some(()));
    eventually("its socket to close", || Socket::connect(&world.data).is_err().then_some(()));

    assert_eq!(last_once(&world, "unknown")["operation"], first["id"]);
    let second = repo.run("exit 1", &[]).json(1);
    let told: Vec<_> = items(&receiver.until(2)).iter().map(|body| body["operation"]["id"].clone()).collect();
    assert_eq!(told, [first["id"].clone(), second["id"].clone()]);
}

#[test]
fn a_url_is_in_no_reply_record_or_log_and_goes_with_its_webhook() {
    let world = World::new();
    let holders = || {
        let mut grep = world.command("grep");
        grep.args(["-rlF", "-D", "skip", TOKEN]).arg(&world.data);
        Run::new(grep).output().stdout()
    };
    // It hangs up, so the outcome is an error, and that is what might quote the URL.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/{TOKEN}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let replies = [
        world.reeve(&["webhook", "add", "team", &url]).json(0),
        world.reeve(&["webhook", "add", "team", &url]).refused("already_exists"),
        world.reeve(&["webhook", "add", "other", &format!("ftp://127.0.0.1/{TOKEN}")]).refused("invalid_request"),
        world.reeve(&["webhook", "add", &url, "team"]).refused("invalid_request"),
        world.reeve(&["webhook", "test", "team"]).json(1),
        world.reeve(&["webhook", "list"]).json(0),
    ];
    assert!(!json!(replies).to_string().contains(TOKEN));
    assert!(matches!(holders().lines().collect::<Vec<_>>()[..], [only] if only.contains("/webhooks/")));
    world.reeve(&["webhook", "remove", "team"]).json(0);
    assert_eq!(holders(), "");
}
