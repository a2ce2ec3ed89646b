//! Terminals as a client sees them: through an emulator of its own.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::Processor;

use crate::harness::*;

pub struct Pane {
    socket: Socket,
    terminal: String,
    stream: u64,
    attachment: Value,
    term: Term<VoidListener>,
    parser: Processor,
    /// All that it was sent.
    received: Vec<u8>,
    exit: Option<i64>,
}

impl Pane {
    pub fn attach(world: &World, terminal: &str) -> Self {
        let mut socket = world.socket();
        let stream = socket.stream("terminal.attach", json!({"terminal": terminal}));
        let (term, parser) = (Term::new(Config::default(), &TermSize::new(2, 1), VoidListener), Processor::new());
        let (terminal, attachment) = (terminal.into(), Value::Null);
        let mut pane = Self { socket, terminal, stream, attachment, term, parser, received: Vec::new(), exit: None };
        assert_eq!(pane.draw()["kind"], "screen");
        pane
    }

    /// Draws the next item, and acknowledges it.
    fn draw(&mut self) -> Value {
        let item = self.socket.item(self.stream);
        if item["kind"] == "exit" {
            self.exit = item["code"].as_i64();
            return item;
        }
        if item["kind"] == "screen" {
            let [cols, rows] = ["cols", "rows"].map(|name| item[name].as_u64().unwrap() as usize);
            self.term = Term::new(Config::default(), &TermSize::new(cols, rows), VoidListener);
            self.attachment = item["attachment"].clone();
        }
        let data = unbase64(&item["data"]);
        self.parser.advance(&mut self.term, &data);
        self.received.extend(data);
        self.offer("terminal.ack", json!({"attachment": self.attachment, "items": 1}));
        item
    }

    /// It must succeed, unless the terminal has closed meanwhile.
    fn offer(&mut self, command: &str, mut params: Value) {
        params["terminal"] = json!(self.terminal);
        let error = &self.socket.exchange(command, params, Value::Null)["error"];
        assert!(error.is_null() || error["code"] == "not_found", "{error}");
    }

    pub fn press(&mut self, keys: &str) {
        self.offer("terminal.input", json!({"data": base64(keys)}));
    }

    fn cells(&self) -> Vec<Vec<Cell>> {
        let grid = self.term.grid();
        (grid.topmost_line().0..=grid.bottommost_line().0).map(|line| grid[Line(line)][..].to_vec()).collect()
    }

    /// The scrollback and the screen.
    fn lines(&self) -> Vec<String> {
        let line = |row: &Vec<Cell>| row.iter().map(|cell| cell.c).collect::<String>().trim_end().to_owned();
        self.cells().iter().map(line).collect()
    }

    pub fn shows(&self, wanted: &str) -> bool {
        self.lines().iter().any(|line| line.contains(wanted))
    }

    pub fn reports_mouse(&self) -> bool {
        self.term.mode().intersects(TermMode::MOUSE_MODE)
    }

    pub fn see(&mut self, wanted: &str) {
        let start = std::time::Instant::now();
        while !self.shows(wanted) {
            assert!(start.elapsed() < *LIMIT, "gave up waiting for {wanted:?}");
            assert_eq!(self.exit, None, "it ended without showing {wanted:?}");
            self.draw();
        }
    }

    fn exit_code(&mut self) -> i64 {
        while self.exit.is_none() {
            self.draw();
        }
        self.exit.unwrap()
    }

    #[track_caller]
    fn assert_same_as(&self, other: &Self) {
        assert_eq!(self.lines(), other.lines());
        assert!(self.cells() == other.cells(), "colours, attributes or wrapping differ");
        assert_eq!((&self.term.grid().cursor, self.term.mode()), (&other.term.grid().cursor, other.term.mode()));
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let lines = self.lines();
            eprintln!("the terminal showed:\n{}", lines[lines.len().saturating_sub(40)..].join("\n"));
        }
    }
}

fn open(world: &World, repo: &Repo) -> String {
    let params = json!({"workspace": id(&repo.workspace()), "cols": 80, "rows": 24});
    id(&world.socket().call("terminal.open", params)).into()
}

/// A shell, attached, that has started this script.
fn running(world: &World, script: &str) -> Pane {
    let repo = world.repo("app");
    repo.script("script", script);
    let mut pane = Pane::attach(world, &open(world, &repo));
    pane.press("./script\r");
    pane
}

#[test]
fn a_client_that_attaches_later_sees_what_one_that_watched_does() {
    let world = World::new();
    let script =
        r"seq 5000; printf '\033[1;31mred\033[0;48;2;1;2;3m 界🙂 e\314\201\033[m %0200d\n\033[?2004h\033[4mend' 7; cat";
    let mut live = running(&world, script);
    live.see("end");
    let late = Pane::attach(&world, &live.terminal);
    late.assert_same_as(&live);
    assert!(late.lines().windows(2).any(|pair| pair[0].ends_with('1') && pair[1] == "2"), "5,000 lines are kept");
    assert!(late.term.mode().contains(TermMode::BRACKETED_PASTE));
}

#[test]
fn a_full_screen_program_reattaches_with_the_shell_behind_it() {
    let world = World::new();
    let script = r"stty -echo; echo behind; printf '\033[?1049h\033[?1002;1006h\033[?25l\033[Htop\033[3;6r\033[6Hinside'
        read key; printf '\n\n\nscrolled'; read key; printf '\033[r\033[?1049lback'; cat";
    let mut live = running(&world, script);
    live.see("inside");
    let mut late = Pane::attach(&world, &live.terminal);
    late.assert_same_as(&live);
    assert!(late.term.mode().contains(TermMode::ALT_SCREEN | TermMode::MOUSE_DRAG | TermMode::SGR_MOUSE));
    for (next, stays) in [("scrolled", "top"), ("back", "behind")] {
        late.press("\r");
        for pane in [&mut live, &mut late] {
            pane.see(next);
        }
        late.assert_same_as(&live);
        assert!(late.lines().iter().any(|line| line.ends_with(stays)));
    }
}

#[test]
fn a_query_gets_one_answer_however_many_watch() {
    let world = World::new();
    let script = r#"stty -icanon -echo; printf '\033[2J\033[Hready'; read key; printf '\033[4;9H\033[6n\033[5n'
        echo "got $(head -c 10 | tr -d '\033')"; cat"#;
    let mut first = running(&world, script);
    first.see("ready");
    let mut second = Pane::attach(&world, &first.terminal);
    first.press("\r");
    for pane in [&mut first, &mut second] {
        pane.see("got [4;9R[0n");
        assert!(!String::from_utf8_lossy(&pane.received).contains("[6n"));
    }
}

#[test]
fn a_client_that_does_not_acknowledge_stalls_nothing_and_is_brought_up_to_date() {
    let world = World::new();
    let mut slow = running(&world, "seq 3000000; printf finished; touch finished; cat");
    eventually("the flood to end", || world.path("app/finished").exists().then_some(()));
    slow.see("finished");
    slow.see("2995001");
    assert!(slow.received.len() < 1 << 20, "it was sent {} of 26 million bytes", slow.received.len());
    slow.assert_same_as(&Pane::attach(&world, &slow.terminal));
}

#[test]
fn ctrl_c_ends_a_flood_and_another_terminal_works_meanwhile() {
    let world = World::new();
    let mut flooded = running(&world, "yes flooding");
    flooded.see("flooding");
    let mut other = Pane::attach(&world, &open(&world, &world.folder("app")));
    other.press("echo $((6 * 7))x\r");
    other.see("42x");
    flooded.press("\x03");
    eventually("yes to end", || world.processes().iter().all(|line| line != "yes flooding").then_some(()));
    flooded.press("echo calm$?\r");
    flooded.see("calm130");
}

#[test]
fn the_size_is_the_supervisors_and_the_exit_is_kept_until_the_terminal_is_closed() {
    let world = World::new();
    let mut pane = running(&world, "echo started");
    pane.see("started");
    pane.offer("terminal.resize", json!({"cols": 50, "rows": 10}));
    pane.press("stty size; exit 4\r");
    pane.see("10 50");
    assert_eq!((pane.term.columns(), pane.exit_code()), (50, 4));
    assert_eq!(Pane::attach(&world, &pane.terminal).exit_code(), 4);

    let (mut socket, terminal) = (world.socket(), pane.terminal.clone());
    assert_eq!(socket.call("terminal.list", json!({}))[0]["exit_code"], 4);
    for (cols, rows) in [(0, 0), (65535, 65535)] {
        socket.refused("terminal.resize", json!({"terminal": terminal, "cols": cols, "rows": rows}), "invalid_request");
    }
    pane.offer("terminal.close", json!({}));
    assert!(pane.socket.response(pane.stream).get("result").is_some());
    socket.refused("terminal.attach", json!({"terminal": terminal}), "not_found");
}

#[test]
fn a_long_paste_arrives_whole_and_unread_input_has_a_limit() {
    let world = World::new();
    let mut pane = running(&world, "stty raw -echo; echo ready; head -c 1000000 | wc -c; sleep 9872");
    pane.see("ready");
    pane.press(&"x".repeat(1_000_000));
    pane.see("1000000");
    pane.press(&"x".repeat(3 << 20));
    let more = json!({"terminal": pane.terminal, "data": base64("x".repeat(2 << 20))});
    pane.socket.refused("terminal.input", more, "limit_reached");
    pane.offer("terminal.close", json!({}));
    eventually("its processes to end", || world.processes().is_empty().then_some(()));
}

#[test]
fn closing_ends_a_program_that_will_not_go_and_runs_nothing_half_typed() {
    let world = World::new();
    let mut pane = running(&world, "trap '' HUP TERM; echo stubborn; read line && touch ran; sleep 9873");
    pane.see("stubborn");
    pane.press("half");
    pane.see("half");
    pane.offer("terminal.close", json!({}));
    eventually("its processes to end", || world.processes().is_empty().then_some(()));
    assert!(!world.path("app/ran").exists());
}

#[test]
fn a_confined_connection_reaches_only_its_own_terminal() {
    let world = World::new();
    let repo = world.repo("app");
    let (own, other) = (open(&world, &repo), open(&world, &repo));
    let mut socket = world.dial();
    socket.greet(&["terminal"], Some(&own));
    assert_eq!(column(&socket.call("terminal.list", json!({})), "id"), [&own]);
    socket.refused("terminal.input", json!({"terminal": other, "data": base64("exit\r")}), "forbidden");
    socket.refused("terminal.resize", json!({"terminal": other, "cols": 9, "rows": 9}), "forbidden");
    for command in ["terminal.attach", "terminal.close"] {
        socket.refused(command, json!({"terminal": other}), "forbidden");
    }
    socket.refused("terminal.open", json!({"workspace": id(&repo.workspace()), "cols": 9, "rows": 9}), "forbidden");
    socket.call("terminal.input", json!({"terminal": own, "data": base64("exit 5\r")}));
    assert_eq!(Pane::attach(&world, &own).exit_code(), 5);
}
