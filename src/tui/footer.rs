//! The last row: a prompt, or the keys that apply right now.

use ratatui::layout::Rect;

use super::app::{App, Focus, Overlay, Prompt};
use super::draw::Canvas;
use super::layout::Layout;
use super::views::View;
use super::wrap::{text_width, width};
use crate::config::Command;
use crate::present::{Line, Role, Target, count, number};

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, room) = (canvas.app, usize::from(area.width));
    let matches = || {
        if app.awaits_tree() {
            "searching…".to_owned()
        } else {
            count(app.list().tree.matches, "match")
        }
    };
    match &app.overlay {
        Some(Overlay::Prompt(prompt, text)) => {
            let (label, remark) = match prompt {
                Prompt::Filter if text.is_empty() => {
                    ("/", "action: type: module: attr: value: is:".to_owned())
                }
                Prompt::Filter => ("/", matches()),
                Prompt::Find => ("find: ", String::new()),
                Prompt::File => ("write to: ", String::new()),
            };
            // The end of a long text is what is being typed.
            let start = text
                .char_indices()
                .map(|(at, _)| at)
                .rev()
                .take(room)
                .take_while(|at| text_width(&text[*at..]) + label.len() + remark.len() + 5 <= room)
                .last();
            let typed = Line::new(Role::Strong, format!(" {label}"))
                .with(Role::Plain, &text[start.unwrap_or(text.len())..])
                .with(Role::Strong, "_");
            canvas.ends(area, 0, typed, Line::new(Role::Dim, remark + " "));
        }
        Some(Overlay::Overwrite(path, _)) => canvas.put(
            area,
            0,
            Line::new(
                Role::Warning,
                format!(" Replace it? y/n  {} exists already.", path.display()),
            ),
        ),
        _ => {
            let below = app
                .reading
                .details
                .lines
                .len()
                .saturating_sub(app.reading.top + usize::from(Layout::of(app).details.height));
            let more = if below > 0 && Layout::of(app).details.height > 0 {
                format!("{} {} more ", app.config.keymap.hint(Command::ScrollDown), number(below))
            } else {
                String::new()
            };
            let hint = |command, what: &str| {
                Line::new(Role::Strong, format!(" {}", app.config.keymap.hint(command)))
                    .with(Role::Dim, format!(" {what} "))
            };
            let mut line = if app.query_text().is_empty() {
                Line::default()
            } else {
                Line::new(Role::Match, format!("/{}", app.query_text()))
                    .indented(1)
                    .with(Role::Dim, format!(" {} ", matches()))
            };
            let last = hint(Command::Help, "help").then(hint(Command::Quit, "quit"));
            for (command, what) in hints(app) {
                if width(&line) + width(&hint(command, what)) + width(&last) + more.len() < room {
                    line = line.then(hint(command, what));
                }
            }
            canvas.ends(area, 0, line.then(last), Line::new(Role::Warning, more));
        }
    }
}

/// Most useful first.
fn hints(app: &App) -> Vec<(Command, &'static str)> {
    let (in_list, in_fixes) = (app.focus == Focus::List, app.view == View::Fixes);
    let (row, attribute, subject) =
        (app.row().filter(|_| !in_list), app.attribute(), app.subject());
    let analysis = app
        .material
        .as_ref()
        .map(|material| &material.analysis)
        .filter(|analysis| analysis.is_traced());
    let has_upstream = analysis
        .zip(subject)
        .is_some_and(|(analysis, at)| analysis.causes(at.unit).link_count(at.change) > 0);
    let is_fold = if in_list {
        app.list().node().is_some_and(|at| app.list().tree.has_children(at))
    } else {
        row.is_some_and(|row| row.fold.is_some())
    };
    let has_rows = app.list().node().is_some();
    let all = [
        (Command::Cancel, "clear", in_list && !app.query_text().is_empty()),
        (Command::Next, "next match", !in_list && !app.reading.needle.is_empty()),
        (Command::Back, "back", !app.history.is_empty()),
        (Command::Reveal, "reveal", attribute.is_some_and(|attribute| attribute.is_secret)),
        (
            Command::Origin,
            "origin",
            has_upstream
                && attribute.is_some_and(|attribute| attribute.is_unknown || attribute.forces),
        ),
        (
            Command::Open,
            "go there",
            row.is_some_and(|row| matches!(row.target, Target::Change(at) if Some(at) != subject)),
        ),
        (
            Command::Mark,
            if in_fixes { "select" } else { "reviewed" },
            has_rows && (in_fixes || app.view == View::Review),
        ),
        (Command::Replan, "plan again", app.runs_plan),
        (
            Command::Search,
            if in_list { "search" } else { "find" },
            app.query_text().is_empty() || !in_list,
        ),
        (Command::RootCause, "root cause", has_upstream && !in_fixes),
        (Command::Copy, "copy", has_rows),
        (Command::Format, "commands/HCL", has_rows && in_fixes),
        (Command::Write, "write", has_rows && in_fixes),
        (
            Command::Edit,
            "edit",
            app.reading.details.rows.iter().take(100).any(|row| row.place.is_some())
                && app.view != View::Changes,
        ),
        (Command::Focus, if in_list { "details" } else { "list" }, has_rows),
        (Command::Open, "fold", is_fold),
        (Command::Next, "next destroyed", in_list && app.view == View::Changes && has_rows),
        (
            Command::Edit,
            "edit",
            app.reading.details.rows.iter().take(100).any(|row| row.place.is_some())
                && app.view == View::Changes,
        ),
        (
            Command::Hide,
            "hide",
            attribute.map_or(app.view == View::Review && has_rows, |attribute| !attribute.forces),
        ),
        (Command::MarkAll, "select all", has_rows && in_fixes),
        (Command::Mark, "reviewed", has_rows && matches!(app.view, View::Changes | View::Causes)),
        (Command::Unchanged, "unchanged", app.view == View::Changes),
        (Command::Zoom, "zoom", has_rows),
    ];
    all.into_iter()
        .filter(|(.., applies)| *applies)
        .map(|(command, what, _)| (command, what))
        .collect()
}
