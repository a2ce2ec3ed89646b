//! What each key does, and the lines that say so.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use reeve_contracts::{MAX_TEXT_BYTES, OperationId};

use super::app::{App, Mode, Purpose};
use super::compose::Choices;
use super::fleet::Group;
use super::offers::{self, Step};
use super::pager::Pager;
use super::pages::{self, Tab};
use crate::view::text::{bold, cyan, yellow};
use crate::view::{self, sections};

const HELP: &[(&str, &[(&str, &str)])] = &[
    (
        "Move",
        &[
            ("↑ ↓  j k", "Choose a run; in an opened one, scroll"),
            ("Enter  Esc", "Give the run the whole screen; go back"),
            ("Space", "The next run that needs you"),
            ("1-5  Tab  ← →", "Conversation, tools, approvals, diff, usage"),
            ("PgUp PgDn g G", "Scroll by a page; to the start; to the end"),
            ("[ ]", "The previous and the next file of a diff"),
        ],
    ),
    (
        "Work",
        &[
            ("n", "Start a run"),
            ("s", "Steer the agent, or send its change back"),
            ("i  p  r  x", "Interrupt; pause; resume or retry; cancel"),
        ],
    ),
    (
        "Decide",
        &[
            ("y", "Allow, approve or answer"),
            ("a", "The other yes: for the whole run, with asking, or another amount"),
            ("d", "Deny, with a reason if you like"),
            ("l  v  o", "Land; check again; override a rejection"),
            ("c", "Choose this entrant of a best-of-N run"),
        ],
    ),
    ("Type", &[("Alt-Enter", "A new line; Ctrl-J too"), ("Ctrl-A E U K W", "As in a shell")]),
    ("Leave", &[("q  Ctrl-C", "Quit. Your runs go on"), ("Ctrl-L", "Draw the screen anew")]),
];

pub fn help() -> String {
    sections(HELP.iter().map(|(title, keys)| {
        let rows = keys.iter().map(|(key, does)| format!("\n  {}  {does}", cyan(format!("{key:14}"))));
        bold(title) + &rows.collect::<String>()
    }))
}

/// The keys that matter now, the most pressing first.
pub fn hints(app: &App) -> Vec<(String, &'static str)> {
    let named = |keys: &[(&str, &'static str)]| keys.iter().map(|(key, does)| (key.to_string(), *does)).collect();
    match &app.mode {
        Mode::Help(_) => named(&[("Esc", "close"), ("↑↓", "scroll")]),
        Mode::Confirm(..) => named(&[("y", "yes"), ("n", "no")]),
        Mode::Type(prompt) if matches!(prompt.purpose, Purpose::Start(_)) => named(&[
            ("Enter", "start"),
            ("Tab", "agent"),
            ("Shift-Tab", "permissions"),
            ("Ctrl-R", "repository"),
            ("Esc", "back"),
        ]),
        Mode::Type(_) => named(&[("Enter", "send"), ("Esc", "back"), ("Alt-Enter", "new line")]),
        Mode::Browse if app.outage.is_some() => named(&[("Enter", "start it"), ("q", "quit")]),
        Mode::Browse => {
            let (glanced, read) = app.watch.as_ref().map_or((false, false), |it| (it.has_glanced(), it.read));
            let mut hints = Vec::new();
            for offer in app.run().map(offers::of).unwrap_or_default() {
                match offer.grants {
                    true if !read && offer.key == 'y' => hints.push(("y".into(), "read on")),
                    true if !read || !glanced => {}
                    _ => hints.push((offer.key.to_string(), offer.label)),
                }
            }
            hints.push(("n".into(), "new run"));
            hints.extend(next_waiting(app).map(|_| ("Space".into(), "next waiting")));
            hints.extend(app.run().map(|_| if app.opened { ("Esc".into(), "back") } else { ("Enter".into(), "open") }));
            hints.push(("q".into(), "quit"));
            hints
        }
    }
}

pub fn handle(app: &mut App, event: Event) {
    let key = match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => key,
        Event::Paste(text) => {
            if let Mode::Type(prompt) = &mut app.mode
                && !prompt.editor.paste(&text)
            {
                app.notice = view::warning(&format!("A message holds at most {}.", view::size(MAX_TEXT_BYTES as u64)));
            }
            return;
        }
        _ => return,
    };
    app.notice.clear();
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    let plain = !control && !key.modifiers.contains(KeyModifiers::ALT);
    match (&mut app.mode, key.code) {
        (_, KeyCode::Char('l')) if control => app.repaint = true,
        (Mode::Browse, KeyCode::Char('c')) if control => app.done = true,
        (_, KeyCode::Char('c')) if control => app.mode = Mode::Browse,
        (Mode::Type(_), _) => typing(app, key),
        _ if !plain => {}
        (Mode::Browse, code) => browsing(app, code),
        (Mode::Help(_), KeyCode::Esc | KeyCode::Char('q' | '?')) => app.mode = Mode::Browse,
        (Mode::Help(pager), code) => scroll(pager, code),
        (Mode::Confirm(..), code) => {
            if let (Mode::Confirm(_, request), KeyCode::Char('y')) =
                (std::mem::replace(&mut app.mode, Mode::Browse), code)
            {
                app.take(Step::Send(request));
            }
        }
    }
}

fn typing(app: &mut App, key: KeyEvent) {
    let Mode::Type(prompt) = &mut app.mode else { return };
    match (key.code, &mut prompt.purpose) {
        (KeyCode::Esc, _) => app.mode = Mode::Browse,
        (KeyCode::PageUp | KeyCode::PageDown, _) => {
            app.watch.iter_mut().for_each(|watch| scroll(&mut watch.pagers[app.tab as usize], key.code));
        }
        _ if prompt.sent.is_some() => {}
        (KeyCode::Tab, Purpose::Start(choices)) => choices.next_profile(),
        (KeyCode::BackTab, Purpose::Start(choices)) => choices.next_permissions(),
        (KeyCode::Char('r'), Purpose::Start(choices)) if key.modifiers == KeyModifiers::CONTROL => choices.next_place(),
        (KeyCode::Enter, purpose) if key.modifiers.is_empty() => {
            let text = prompt.editor.text().trim().to_owned();
            let step = match purpose {
                Purpose::Start(choices) => offers::filled(text).map(|text| Step::Send(choices.start(text))),
                Purpose::Step(submit) => submit(text),
            };
            app.take(step.unwrap_or_else(Step::Refuse));
        }
        _ => prompt.editor.press(key),
    }
}

fn browsing(app: &mut App, code: KeyCode) {
    let turn = |by: usize| Tab::ALL[(app.tab as usize + by) % Tab::ALL.len()];
    match code {
        KeyCode::Char('q') => app.done = true,
        KeyCode::Char('?') => app.mode = Mode::Help(Pager::new(false)),
        KeyCode::Enter if app.outage.is_some() => app.start_supervisor(),
        KeyCode::Enter => app.opened = app.watch.is_some(),
        KeyCode::Esc => app.opened = false,
        KeyCode::Tab | KeyCode::Right => app.tab = turn(1),
        KeyCode::BackTab | KeyCode::Left => app.tab = turn(Tab::ALL.len() - 1),
        KeyCode::Char(digit @ '1'..='5') => app.tab = Tab::ALL[digit as usize - '1' as usize],
        KeyCode::Up | KeyCode::Char('k') if !app.opened => step(app, -1),
        KeyCode::Down | KeyCode::Char('j') if !app.opened => step(app, 1),
        KeyCode::Char(' ') => next_waiting(app).into_iter().for_each(|id| app.select(id)),
        KeyCode::Char('n') => match Choices::new(app.here.as_ref(), &app.fleet) {
            Ok(choices) => app.ask("What should the agent do?".into(), Purpose::Start(choices)),
            Err(error) => app.fail(&error),
        },
        KeyCode::Char(key) if !"jkgG[]".contains(key) => act(app, key),
        code => app.watch.iter_mut().for_each(|watch| scroll(&mut watch.pagers[app.tab as usize], code)),
    }
}

fn act(app: &mut App, key: char) {
    let offer = app.run().and_then(|run| offers::of(run).into_iter().find(|offer| offer.key == key));
    let (Some(offer), Some(watch)) = (offer, &mut app.watch) else { return };
    // The run may have changed since the last frame.
    let shown = app.fleet.get(&watch.id).map(pages::identity) == watch.asked.as_ref().map(|(it, _)| it.clone());
    if !offer.grants || shown && watch.read && watch.has_glanced() {
        app.take(offer.step);
    } else if !watch.read {
        if app.tab == Tab::Approvals && app.opened {
            watch.pagers[Tab::Approvals as usize].turn(1);
        }
        (app.tab, app.opened) = (Tab::Approvals, true);
    } else {
        app.notice = yellow("This has only just appeared. Press the key again once you have read it.");
    }
}

fn scroll(pager: &mut Pager, code: KeyCode) {
    match code {
        KeyCode::Up | KeyCode::Char('k') => pager.scroll(-1),
        KeyCode::Down | KeyCode::Char('j') => pager.scroll(1),
        KeyCode::PageUp => pager.turn(-1),
        KeyCode::PageDown => pager.turn(1),
        KeyCode::Home | KeyCode::Char('g') => pager.scroll(isize::MIN),
        KeyCode::End | KeyCode::Char('G') => pager.scroll(isize::MAX),
        KeyCode::Char(bracket @ ('[' | ']')) => pager.find("diff --git ", bracket == ']'),
        _ => {}
    }
}

fn position(app: &App) -> Option<usize> {
    app.fleet.runs.iter().position(|run| app.watch.as_ref().is_some_and(|watch| watch.id == run.id))
}

fn step(app: &mut App, by: isize) {
    if let Some(run) = position(app).and_then(|at| app.fleet.runs.get(at.checked_add_signed(by)?)) {
        app.select(run.id.clone());
    }
}

fn next_waiting(app: &App) -> Option<OperationId> {
    let (at, runs) = (position(app)?, &app.fleet.runs);
    runs[at + 1..].iter().chain(&runs[..at]).find(|run| Group::of(run) == Group::NeedsYou).map(|run| run.id.clone())
}
