//! The help screen and the copy menu. Neither has side borders, so their text can be selected.

use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use super::app::App;
use super::copy::Menu;
use super::draw::Canvas;
use super::wrap::{spelled, wrap};
use crate::config::COMMANDS;
use crate::present::change::KINDS;
use crate::present::{Line, Role};

/// Of a longer text, only the start is previewed.
const LONGEST_PREVIEW: usize = 1 << 16;

const KEY_COLUMN: usize = 23;

const QUERIES: [(&str, &str); 8] = [
    ("bucket  !test", "An address, fuzzily. ! negates any word"),
    ("action:replace,delete", "Also create, update, read, forget, import, move"),
    ("type:aws_s3_*", "The resource type"),
    ("module:network", "Inside this module"),
    ("attr:tags", "This attribute changes"),
    ("value:10.0.", "In a value, but never in a masked one"),
    ("cause:random_id", "Has this root cause"),
    ("is:stateful", "Also cause, drift, reviewed, avoidable"),
];

pub fn help_lines(app: &App) -> Vec<Line> {
    let entry = |left: &str, right: &str| {
        let room = usize::from(app.size.0).saturating_sub(KEY_COLUMN + 2).max(20);
        let mut left = left.to_owned();
        wrap(Line::new(Role::Plain, right), room).into_iter().map(move |line| {
            Line::new(Role::Code, format!("{:<KEY_COLUMN$}", std::mem::take(&mut left) + " "))
                .then(line)
                .indented(2)
        })
    };
    let mut lines = Vec::new();
    for group in COMMANDS.chunk_by(|a, b| a.group == b.group) {
        lines.push(Line::new(Role::Heading, group[0].group).indented(1));
        let keys = |command| {
            app.config.keymap.keys(command).map(|key| key.to_string()).collect::<Vec<_>>().join(" ")
        };
        lines.extend(group.iter().flat_map(|row| entry(&keys(row.command), row.help)));
    }
    lines.push(Line::new(Role::Heading, "Search").indented(1));
    lines.extend(QUERIES.into_iter().flat_map(|(query, meaning)| entry(query, meaning)));
    lines.push(Line::new(Role::Heading, "Signs").indented(1));
    let signs = KINDS.into_iter().fold(Line::default().indented(2), |line, kind| {
        line.then(kind.sign()).with(Role::Plain, format!("{}   ", kind.word()))
    });
    lines.push(
        signs
            .with(Role::Danger, "◆ ")
            .with(Role::Plain, "holds data that is lost   ")
            .with(Role::Create, "✓ ")
            .with(Role::Plain, "reviewed"),
    );
    lines
        .into_iter()
        .flat_map(|line| wrap(spelled(line, app.ascii), usize::from(app.size.0)))
        .collect()
}

fn frame(canvas: &mut Canvas<'_>, area: Rect, title: &str, keys: &str) -> Rect {
    Clear.render(area, canvas.buffer);
    let rule = "─".repeat(usize::from(area.width).saturating_sub(title.len() + 3));
    canvas.put(
        area,
        0,
        Line::new(Role::Dim, "─ ").with(Role::Strong, title).with(Role::Dim, format!(" {rule}")),
    );
    canvas.put(
        area,
        usize::from(area.height).saturating_sub(1).max(1),
        Line::new(Role::Dim, keys).indented(1),
    );
    Rect { y: area.y + area.height.min(1), height: area.height.saturating_sub(2), ..area }
}

pub fn help(canvas: &mut Canvas<'_>, top: usize) {
    let lines = help_lines(canvas.app);
    let has_more = top + usize::from(canvas.buffer.area.height) < lines.len() + 2;
    let area = frame(
        canvas,
        canvas.buffer.area,
        "Help",
        if has_more {
            "More below: j, k and space scroll. Any other key closes."
        } else {
            "k scrolls back. Any other key closes."
        },
    );
    canvas.paragraph(area, lines.into_iter().skip(top));
}

pub fn menu(canvas: &mut Canvas<'_>, menu: &Menu) {
    let (screen, clip) = (canvas.buffer.area, &menu.clips[menu.cursor]);
    let room = usize::from(screen.width);
    let remarks = menu
        .outcome
        .clone()
        .into_iter()
        .chain(clip.note.as_ref().map(|note| Line::new(Role::Warning, note)));
    let remarks: Vec<_> = remarks.flat_map(|line| wrap(line.indented(1), room)).collect();
    let text = &clip.text[..clip.text.floor_char_boundary(LONGEST_PREVIEW)];
    let preview: Vec<_> =
        Line::each(Role::Code, text, 1).flat_map(|line| wrap(line, room)).collect();
    // A fixed height keeps the entries in place while the preview changes.
    let height = u16::try_from(menu.clips.len() + 14)
        .unwrap_or(u16::MAX)
        .max(screen.height / 2)
        .min(screen.height);
    let keys = if menu.outcome.is_some() {
        "esc closes   q quits"
    } else {
        "enter or a number copies   j k choose   J K scroll   esc closes"
    };
    let area = frame(canvas, Rect { y: screen.bottom() - height, height, ..screen }, "Copy", keys);
    let listed = menu.clips.len().min(usize::from(area.height).saturating_sub(4).max(1));
    let first = (menu.cursor + 1).saturating_sub(listed);
    for (row, (at, clip)) in menu.clips.iter().enumerate().skip(first).take(listed).enumerate() {
        let number = if at < 10 { format!("{} ", (at + 1) % 10) } else { "  ".to_owned() };
        canvas.put(
            area,
            row,
            Line::new(Role::Strong, if at == menu.cursor { "> " } else { "  " })
                .with(Role::Strong, number)
                .with(Role::Plain, &clip.label),
        );
        if at == menu.cursor {
            canvas.highlight(area, row);
        }
    }
    let rows = usize::from(area.height).saturating_sub(listed + 1 + remarks.len());
    let top = menu.top.min(preview.len().saturating_sub(rows));
    let more = (top + rows < preview.len()).then(|| {
        Line::new(Role::Dim, format!("… {} more lines", preview.len() - top - rows + 1)).indented(1)
    });
    let shown = preview
        .into_iter()
        .skip(top)
        .take(rows.saturating_sub(usize::from(more.is_some())))
        .chain(more);
    remarks
        .into_iter()
        .chain(shown)
        .enumerate()
        .for_each(|(row, line)| canvas.put(area, listed + 1 + row, line));
}
