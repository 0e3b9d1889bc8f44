//! Keys, pastes and the mouse: who gets each, and which must wait for a result first.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::layout::Position;

use super::app::{App, Focus, Overlay, Prompt};
use super::event::{Effect, Input};
use super::layout::{Layout, tabs};
use crate::config::{Command, Key};
use crate::present::{Line, Role};
use crate::query::Query;

const INTERRUPT: Key = Key { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL };

impl App {
    fn command_of(&self, input: &Input) -> Option<Command> {
        if let Input::Key(key) = input { self.config.keymap.command(*key) } else { None }
    }

    /// Ctrl-C never waits, and neither does quitting while nothing has loaded.
    pub fn jumps_the_queue(&self, input: &Input) -> bool {
        let is_first = self.deferred.is_empty() && !self.must_wait(input);
        is_first
            || *input == Input::Key(INTERRUPT)
            || (self.material.is_none()
                && self.deferred.is_empty()
                && self.command_of(input) == Some(Command::Quit))
    }

    /// Typing ahead must act on what the user expects to be there: `/db`, Enter, `y` copies the
    /// match, however long the search takes.
    pub fn must_wait(&self, input: &Input) -> bool {
        use Command::*;
        let Some(material) = &self.material else { return true };
        match (&self.overlay, self.command_of(input)) {
            (Some(Overlay::Prompt(Prompt::Filter, _)), _) => {
                self.awaits_tree()
                    && matches!(input, Input::Key(Key { code: KeyCode::Up | KeyCode::Down, .. }))
            }
            (Some(Overlay::Copy(menu)), _) => menu.is_sending,
            (Some(_), _) => false,
            (
                None,
                Some(
                    Quit | Suspend | Help | Changes | Causes | Fixes | State | Problems | Review
                    | Since | Cancel | Search,
                ),
            ) => false,
            _ if self.awaits_tree() => true,
            (None, Some(Mark | MarkAll | NextUnreviewed)) => self.awaits_marks,
            (None, Some(Origin | RootCause | Edit)) => {
                self.awaits_details() || !material.analysis.is_traced()
            }
            (None, Some(Copy | Focus | Open | Expand | Reveal | Hide | ScrollDown | ScrollUp)) => {
                self.awaits_details()
            }
            _ => self.focus == self::Focus::Details && self.awaits_details(),
        }
    }

    /// Whether an editor may be about to need the keyboard.
    pub fn may_open_editor(&self) -> bool {
        self.material.is_some()
            && self.deferred.iter().any(|input| self.command_of(input) == Some(Command::Edit))
    }

    pub fn input(&mut self, input: Input) {
        if input == Input::Key(INTERRUPT)
            && self.overlay.is_none()
            && self.runs_plan
            && self.progress.is_some()
            && self.material.is_some()
        {
            self.progress = Some("Waiting for the plan to stop and release its lock".to_owned());
            return self.effects.push(Effect::Interrupt);
        }
        self.notice = None;
        match (self.overlay.take(), input) {
            (None, Input::Key(INTERRUPT)) => self.quit(),
            (Some(_), Input::Key(INTERRUPT)) => {}
            (None, Input::Key(key)) => self
                .config
                .keymap
                .command(key)
                .into_iter()
                .for_each(|command| self.command(command)),
            (None, Input::Click(column, row)) => self.click(Position::new(column, row)),
            (None, Input::Wheel(column, row, rows))
                if Layout::of(self).list.contains(Position::new(column, row)) =>
            {
                self.list_mut().move_by(rows)
            }
            (None, Input::Wheel(.., rows)) => self.scroll_details(rows),
            (Some(Overlay::Help(top)), input) => self.help(top, &input),
            (Some(Overlay::Copy(menu)), Input::Key(key)) => self.menu_key(menu, key),
            (Some(Overlay::Prompt(prompt, text)), input) => self.prompt(prompt, text, input),
            (Some(Overlay::Overwrite(path, text)), Input::Key(key))
                if key.character() == Some('y') =>
            {
                self.effects.push(Effect::Write { path, text, overwrites: true })
            }
            (Some(Overlay::Overwrite(..)), Input::Key(_)) => self.say("Nothing was written."),
            (overlay, _) => self.overlay = overlay,
        }
    }

    fn help(&mut self, top: usize, input: &Input) {
        let page = isize::try_from(self.size.1).unwrap_or(0) - 4;
        let rows = match (input, self.command_of(input)) {
            (Input::Wheel(.., rows), _) => *rows,
            (_, Some(Command::Down)) => 1,
            (_, Some(Command::Up)) => -1,
            (_, Some(Command::PageDown | Command::HalfDown | Command::Mark)) => page,
            (_, Some(Command::PageUp | Command::HalfUp)) => -page,
            _ => return,
        };
        let last = super::overlay::help_lines(self)
            .len()
            .saturating_sub(usize::from(self.size.1).saturating_sub(2));
        self.overlay = Some(Overlay::Help(top.saturating_add_signed(rows).min(last)));
    }

    fn prompt(&mut self, prompt: Prompt, mut text: String, input: Input) {
        let before = text.clone();
        match input {
            Input::Paste(pasted) => {
                text.extend(pasted.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }))
            }
            Input::Key(key) => match (key.code, key.character()) {
                (_, Some(c)) => text.push(c),
                (KeyCode::Backspace | KeyCode::Char('h'), _) => _ = text.pop(),
                (KeyCode::Char('u'), _) => text.clear(),
                (KeyCode::Char('w'), _) => {
                    text.truncate(text.trim_end().rfind(' ').map_or(0, |at| at + 1))
                }
                (KeyCode::Up, _) if prompt == Prompt::Filter => self.list_mut().move_by(-1),
                (KeyCode::Down, _) if prompt == Prompt::Filter => self.list_mut().move_by(1),
                (KeyCode::Enter, _) if prompt == Prompt::File => return self.write_script(&text),
                (KeyCode::Enter, _) if prompt == Prompt::Find => return self.seek(0, true),
                (KeyCode::Enter, _) if text.parse::<Query>().is_ok() => return,
                (KeyCode::Esc, _) => return self.typed(prompt, ""),
                _ => {}
            },
            Input::Click(..) | Input::Wheel(..) => {}
        }
        if text != before {
            self.typed(prompt, &text);
        }
        if let (Prompt::Filter, Err(error)) = (prompt, text.parse::<Query>()) {
            self.notice = Some(Line::new(Role::Warning, error.to_string()));
        }
        self.overlay = Some(Overlay::Prompt(prompt, text));
    }

    fn typed(&mut self, prompt: Prompt, text: &str) {
        match (prompt, text.parse::<Query>()) {
            (Prompt::Filter, Ok(query)) => self.set_query(Arc::new(query)),
            (Prompt::Find, _) => self.find(text),
            _ => {}
        }
    }

    /// A search selects its best match. Clearing one keeps the selection.
    pub fn set_query(&mut self, query: Arc<Query>) {
        let Some(material) =
            self.material.as_mut().filter(|material| material.query.text != query.text)
        else {
            return;
        };
        let searches = !query.is_empty();
        material.query = query;
        self.invalidate();
        self.panes.iter_mut().filter(|_| searches).for_each(|pane| pane.wanted = None);
    }

    fn click(&mut self, at: Position) {
        let layout = Layout::of(self);
        if layout.tabs.contains(at) {
            let found =
                tabs(self).into_iter().find(|(_, columns, _)| columns.contains(&usize::from(at.x)));
            found.into_iter().for_each(|(view, ..)| self.switch_to(view));
        } else if layout.list.contains(at) {
            let row = self.list().top + usize::from(at.y - layout.list.y);
            let Some(node) = self.list().visible.get(row).map(|node| *node as usize) else {
                return;
            };
            let on_sign = usize::from(at.x) <= 2 * self.list().tree.nodes[node].depth as usize + 3;
            let toggles =
                (on_sign || row == self.list().cursor) && self.list().tree.has_children(node);
            (self.focus, self.list_mut().cursor) = (Focus::List, row);
            if toggles {
                self.command(Command::Open);
            }
        } else if layout.details.contains(at) {
            let line = self.reading.top + usize::from(at.y - layout.details.y);
            if line < self.reading.details.lines.len() {
                let again = self.focus == Focus::Details && self.reading.cursor == line;
                (self.focus, self.reading.cursor) = (Focus::Details, line);
                if again || self.row().is_some_and(|row| row.fold.is_some()) {
                    self.command(Command::Open);
                }
            }
        }
    }
}
