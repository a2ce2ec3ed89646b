//! Lays the screen out for the size that it has.

use std::time::Instant;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Borders, Padding, Paragraph};
use reeve_contracts::{ErrorCode, Operation};

use super::app::{App, Mode, Purpose, Watch};
use super::fleet::{Fleet, Group};
use super::pages::{self, Tab};
use super::styled::{self, cut, reversed, wrap_all};
use super::{keys, list};
use crate::view::text::{bold, count, cyan, dim, line, red, yellow};
use crate::view::{self, operation, sections, short};

const MIN_SIZE: (u16, u16) = (30, 10);
/// From this width on, the fleet is beside the run.
const WIDE: u16 = 100;
/// Below this height, a narrow screen shows the fleet or the run.
const TALL: u16 = 14;
const MAX_TYPED_ROWS: u16 = 6;

pub fn all(frame: &mut Frame, app: &mut App) {
    let area = frame.area();
    if area.width < MIN_SIZE.0 || area.height < MIN_SIZE.1 {
        let text = format!("Reeve needs {} by {}. q quits.", MIN_SIZE.0, MIN_SIZE.1);
        frame.render_widget(Paragraph::new(wrap_all(&text, area.width)), area);
        return unseen(app);
    }
    let foot = foot(app, area);
    let [head, middle, below, hints] =
        Layout::vertical([Length(1), Fill(1), Length(foot.len() as u16), Length(1)]).areas(area);
    frame.render_widget(cut(&header(app), head.width), head);
    frame.render_widget(Paragraph::new(foot), below.inner(Margin::new(1, 0)));
    if !body(frame, middle, app) {
        unseen(app);
    }
    // Last, since which keys count depends on what has just been shown.
    frame.render_widget(cut(&hint_line(app, hints.width), hints.width), hints);
}

/// What is not on the screen cannot be allowed.
fn unseen(app: &mut App) {
    if let Some(watch) = &mut app.watch {
        (watch.asked, watch.read) = (None, false);
    }
}

fn rule(sides: Borders) -> Block<'static> {
    Block::new().borders(sides).border_style(Style::new().dim())
}

/// Whether the selected run is shown.
fn body(frame: &mut Frame, area: Rect, app: &mut App) -> bool {
    let edge = rule(Borders::TOP);
    let inner = edge.inner(area);
    frame.render_widget(edge, area);
    if let Mode::Help(pager) = &mut app.mode {
        pager.draw(frame, inner, &styled::lines(&keys::help()));
        return false;
    }
    if app.watch.is_none() {
        let invitation = format!("{}\n\nPress {} to put an agent to work.", bold("No runs yet"), cyan("n"));
        let rows = wrap_all(if app.fleet.known { &invitation } else { "Connecting…" }, inner.width);
        let [_, middle] = Layout::vertical([Length(inner.height / 3), Fill(1)]).areas(inner);
        frame.render_widget(Paragraph::new(rows).centered(), middle);
        return false;
    }
    let mut rest = inner;
    if !app.opened {
        let wide = inner.width >= WIDE;
        if !wide && frame.area().height < TALL {
            list::draw(frame, inner, app, false);
            return false;
        }
        let rows = (app.fleet.runs.len() as u16).min(inner.height / 4).max(1);
        let (layout, edge) = match wide {
            true => (Layout::horizontal([Length((inner.width * 3 / 10).clamp(34, 48)), Fill(1)]), rule(Borders::RIGHT)),
            false => (Layout::vertical([Length(rows + 1), Fill(1)]), rule(Borders::BOTTOM)),
        };
        let [fleet, run] = layout.areas(inner);
        list::draw(frame, edge.inner(fleet), app, wide);
        frame.render_widget(edge, fleet);
        rest = run;
    }
    let Some(watch) = &mut app.watch else { return false };
    let Some(run) = app.fleet.get(&watch.id) else { return false };
    detail(frame, rest, &app.fleet, run, watch, app.tab);
    true
}

fn detail(frame: &mut Frame, area: Rect, fleet: &Fleet, run: &Operation, watch: &mut Watch, tab: Tab) {
    let (asked, identity) = (pages::asked(run), pages::identity(run));
    if watch.asked.as_ref().is_none_or(|(known, _)| *known != identity) {
        (watch.asked, watch.read) = (Some((identity, Instant::now())), false);
        watch.pagers[Tab::Approvals as usize].scroll(isize::MIN);
    }
    let failure = run.failure.iter().chain(&run.chore_failure).map(view::error);
    let card = sections(failure.chain((tab != Tab::Approvals).then(|| asked.clone())));
    let mut card = wrap_all(&card, area.width.saturating_sub(4));
    // The diff is what a verdict is read for, so there it keeps its room.
    let room = usize::from(area.height.saturating_sub(4) / if tab == Tab::Diff { 4 } else { 2 });
    let whole = card.len() <= room;
    if !whole {
        let more = count(card.len() - room.saturating_sub(1), "more line");
        card.truncate(room.saturating_sub(1));
        card.extend((room > 0).then(|| cut(&dim(format!("… {more}; 3 shows them")), area.width)));
    }
    let boxed = if card.is_empty() { 0 } else { card.len() as u16 + 2 };
    let (moving, gap) = (u16::from(run.status.is_moving()), u16::from(area.height >= 20));
    let about = u16::from(area.height >= 12);
    let [title, facts, _, tabs, _, page, doing, below] = Layout::vertical([
        Length(1),
        Length(about),
        Length(gap),
        Length(1),
        Length(gap),
        Fill(1),
        Length(moving),
        Length(boxed),
    ])
    .areas(area);
    let mut put = |text: String, at: Rect| frame.render_widget(cut(&format!(" {text}"), at.width), at);
    put(format!("{}  {}", operation::standing(run), bold(line(&run.title))), title);
    put(self::facts(fleet, run), facts);
    put(tab_line(tab, run, tabs.width), tabs);
    put(format!("{} {}", cyan("●"), dim(operation::doing(run, fleet.activity.get(&run.id)))), doing);
    let colour = if run.failure.is_some() { Color::Red } else { Color::Yellow };
    let edge = Block::bordered().border_type(BorderType::Rounded).border_style(Style::new().fg(colour));
    frame.render_widget(Paragraph::new(card).block(edge.padding(Padding::horizontal(1))), below);

    let (log, pager) = (&watch.log, &mut watch.pagers[tab as usize]);
    let waiting = [dim("Reading…")];
    let earlier = log.cut.then(|| dim(format!("… `reeve logs {}` has what came before.", short(run.id.as_str()))));
    match tab {
        Tab::Conversation | Tab::Tools if !log.loaded => pager.draw(frame, page, &waiting),
        Tab::Conversation => pager.draw(frame, page, earlier.iter().chain(log.conversation())),
        Tab::Tools if log.tools().next().is_none() => pager.draw(frame, page, &[dim("No tool has been called.")]),
        Tab::Tools => pager.draw(frame, page, earlier.iter().chain(log.tools())),
        Tab::Approvals => {
            pager.draw(frame, page, &styled::lines(&sections([asked.clone(), pages::approvals(run, log)])));
        }
        Tab::Diff | Tab::Usage => pager.draw(frame, page, watch.fetched[tab as usize].as_deref().unwrap_or(&waiting)),
    }
    watch.read |= match tab {
        Tab::Approvals => pager.has_reached(asked.lines().count()),
        _ => whole && below.height == boxed,
    };
}

fn facts(fleet: &Fleet, run: &Operation) -> String {
    let live = fleet.activity.get(&run.id).and_then(|it| it.stat).filter(|_| run.status.is_active());
    let stat = live.or(run.change().map(|change| change.stat)).filter(|stat| stat.files > 0);
    let agent = line(run.flow.as_ref().map_or(&run.profile, |flow| &flow.factory));
    let place = format!("{} → {}", view::workspace(&fleet.workspaces, &run.workspace), line(&run.target));
    let parts = [short(run.id.as_str()), agent, run.permissions.to_string(), place].map(dim);
    parts.into_iter().chain(stat.map(view::stat)).collect::<Vec<_>>().join(&dim(" · "))
}

fn tab_line(current: Tab, run: &Operation, width: u16) -> String {
    let label = |(tab, number): (Tab, u8)| {
        let waits = if tab == Tab::Approvals && !run.approvals.is_empty() { yellow("•") } else { " ".into() };
        match tab == current {
            true => reversed(&format!(" {number} {} ", tab.name())),
            false if width < 58 => format!(" {}{waits}", cyan(number)),
            false => format!(" {} {}{waits}", cyan(number), tab.name()),
        }
    };
    Tab::ALL.into_iter().zip(1..).map(label).collect()
}

fn header(app: &App) -> String {
    let state = match (&app.outage, app.fleet.count(Group::NeedsYou), app.fleet.count(Group::Working)) {
        (Some(_), ..) => red("not connected"),
        (None, 0, 0) => dim("nothing needs you"),
        (None, 0, working) => cyan(format!("{working} working")),
        (None, waiting, working) => {
            let waiting = yellow(format!("{waiting} {} you", if waiting == 1 { "needs" } else { "need" }));
            format!("{waiting}{}", if working == 0 { String::new() } else { dim(format!(" · {working} working")) })
        }
    };
    format!(" {}  {state}", bold("Reeve"))
}

/// What is being typed or confirmed, and the latest notice.
fn foot(app: &App, screen: Rect) -> Vec<Line<'static>> {
    let (width, most) = (screen.width - 2, usize::from(screen.height / 4));
    let outage = app.outage.as_ref().map(|error| match error.code {
        ErrorCode::Unavailable => yellow("The supervisor has stopped. This screen goes on when it is back."),
        _ => view::error(error),
    });
    let notice = Some(app.notice.clone()).filter(|text| !text.is_empty()).or(outage);
    let mut rows = wrap_all(&notice.unwrap_or_default(), width);
    rows.truncate(most);
    match &app.mode {
        Mode::Confirm(question, _) => {
            // On a small screen the run itself may be out of sight.
            rows.extend(app.run().map(|run| cut(&dim(line(&run.title)), width)));
            rows.extend(wrap_all(&format!("{} {question}", yellow("?")), width));
        }
        Mode::Type(prompt) => {
            let sending = if prompt.sent.is_some() { dim("  sending…") } else { String::new() };
            rows.extend(wrap_all(&(bold(&prompt.label) + &sending), width).into_iter().take(most));
            if let Purpose::Start(choices) = &prompt.purpose {
                rows.extend(wrap_all(&choices.view(), width));
            }
            let typed = wrap_all(&view::text::indent(&prompt.editor.view(), &format!("{} ", cyan(">"))), width);
            let has_cursor = |row: &Line| row.iter().any(|span| span.style.add_modifier.contains(Modifier::REVERSED));
            let room = most.min(MAX_TYPED_ROWS.into());
            let top = (typed.iter().position(has_cursor).unwrap_or(0) + 1).saturating_sub(room);
            rows.extend(typed.into_iter().skip(top).take(room));
        }
        Mode::Browse | Mode::Help(_) => {}
    }
    if !rows.is_empty() {
        rows.insert(0, cut(&dim("─".repeat(width.into())), width));
    }
    rows
}

/// As many hints as fit, and always the way to the others.
fn hint_line(app: &App, width: u16) -> String {
    let hint = |key: &str, does: &str| format!(" {} {} ", bold(cyan(key)), does);
    let last = if matches!(app.mode, Mode::Browse) { hint("?", "help") } else { String::new() };
    let mut text = String::new();
    for (key, does) in keys::hints(app) {
        let longer = text.clone() + &hint(&key, does);
        if console::measure_text_width(&longer) + console::measure_text_width(&last) > usize::from(width) {
            break;
        }
        text = longer;
    }
    text + &last
}
