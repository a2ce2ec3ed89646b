//! Draws the fleet: beside the run in two lines each, or above it in one.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::widgets::Paragraph;
use reeve_contracts::{Operation, Status};

use super::app::App;
use super::fleet::{Fleet, Group};
use super::{offers, styled};
use crate::view::text::{bold, cyan, dim, green, line, red, yellow};
use crate::view::{self, age, approval, operation};

const STATE_WIDTH: usize = 15;

pub fn draw(frame: &mut Frame, area: Rect, app: &App, roomy: bool) {
    let (mut rows, mut selected, mut group) = (Vec::new(), 0, None);
    for run in &app.fleet.runs {
        if roomy && group.replace(Group::of(run)) != Some(Group::of(run)) {
            rows.extend((!rows.is_empty()).then(String::new));
            rows.push(heading(&app.fleet, Group::of(run)));
        }
        let chosen = app.watch.as_ref().is_some_and(|watch| watch.id == run.id);
        let (bar, title) = if chosen { (cyan("▌"), bold(line(&run.title))) } else { (" ".into(), line(&run.title)) };
        let standing = operation::standing(run);
        if chosen {
            selected = rows.len();
        }
        if roomy {
            rows.push(format!("{bar}{} {title}", mark(run)));
            rows.push(format!("{bar}  {standing} {}", dim(about(&app.fleet, run))));
        } else {
            let standing = console::pad_str(&standing, STATE_WIDTH, console::Alignment::Left, None);
            rows.push(format!("{bar}{} {standing} {title}  {}", mark(run), dim(about(&app.fleet, run))));
        }
    }
    let height = usize::from(area.height);
    let top = selected.saturating_sub(height / 2).min(rows.len().saturating_sub(height));
    let shown: Vec<_> = rows.iter().skip(top).take(height).map(|row| styled::cut(row, area.width)).collect();
    frame.render_widget(Paragraph::new(shown), area);
}

fn heading(fleet: &Fleet, group: Group) -> String {
    let name = match group {
        Group::NeedsYou => "NEEDS YOU",
        Group::Working => "WORKING",
        Group::Finished => "FINISHED",
    };
    dim(format!(" {name} {}", fleet.count(group)))
}

/// A shape for each state, so that none rests on colour alone.
fn mark(run: &Operation) -> String {
    match run.status {
        Status::Queued => dim("○"),
        Status::Running | Status::Verifying | Status::Landing => cyan("●"),
        Status::Blocked => yellow("?"),
        Status::Paused | Status::Interrupted => yellow("‖"),
        Status::Landed | Status::Completed => green("✓"),
        Status::Failed => red("✗"),
        Status::Cancelled => dim("-"),
        _ => yellow("◆"),
    }
}

fn about(fleet: &Fleet, run: &Operation) -> String {
    let place = (fleet.workspaces.len() > 1).then(|| view::workspace(&fleet.workspaces, &run.workspace));
    let now = match offers::request(run) {
        Some(request) => approval::summary(&request.subject),
        None if run.status.is_moving() => operation::doing(run, fleet.activity.get(&run.id)),
        None => line(&run.profile),
    };
    [age(run.status_at)].into_iter().chain(place).chain([now]).collect::<Vec<_>>().join(" · ")
}
