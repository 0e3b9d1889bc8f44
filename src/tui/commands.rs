//! What each command does to the state.

use std::sync::Arc;

use super::app::{App, Focus, Landing, Overlay, Prompt, Visit, Wanted};
use super::event::{Effect, Event, Lane};
use super::layout::Layout;
use super::tree::Item;
use super::views::View;
use crate::config::Command;
use crate::fix::ScriptFormat;
use crate::model::{ChangeRef, Path, Step};
use crate::present::diff::Folding;
use crate::present::{Attribute, Target, count};
use crate::query::Query;

/// A row that wraps over more lines than this is scrolled through, not stepped over.
const TALL: usize = 6;

impl App {
    pub fn command(&mut self, command: Command) {
        let layout = Layout::of(self);
        let page =
            (if self.focus == Focus::List { layout.list.height } else { layout.details.height })
                .max(2) as isize
                - 1;
        match command {
            Command::Down => self.move_by(1),
            Command::Up => self.move_by(-1),
            Command::PageDown => self.move_by(page),
            Command::PageUp => self.move_by(-page),
            Command::HalfDown => self.move_by((page + 1) / 2),
            Command::HalfUp => self.move_by(-(page + 1) / 2),
            Command::Top => self.move_by(isize::MIN),
            Command::Bottom => self.move_by(isize::MAX),
            Command::Focus if self.focus == Focus::Details => self.focus = Focus::List,
            Command::Focus => self.enter_details(),
            Command::ScrollDown => self.scroll_details(3),
            Command::ScrollUp => self.scroll_details(-3),
            Command::Next | Command::Previous => self.next(command == Command::Next),
            Command::Open | Command::Expand | Command::Collapse if self.focus == Focus::List => {
                self.fold_list(command)
            }
            Command::Open | Command::Expand | Command::Collapse => self.fold_details(command),
            Command::ExpandAll | Command::CollapseAll if self.focus == Focus::List => {
                self.list_mut().set_all_closed(command == Command::CollapseAll)
            }
            Command::ExpandAll => self.set_folding(Folding::Open),
            Command::CollapseAll => self.set_folding(Folding::Closed),
            Command::Unchanged if self.focus == Focus::Details => {
                self.set_folding(if self.reading.view.folding == Folding::Changes {
                    Folding::Open
                } else {
                    Folding::Changes
                })
            }
            Command::Unchanged => {
                self.material.iter_mut().for_each(|material| material.shows_unchanged ^= true);
                self.invalidate();
            }
            Command::SideBySide => {
                (self.side_by_side, self.reading.is_stale) = (Some(!self.is_side_by_side()), true)
            }
            Command::Zoom => (self.is_zoomed, self.reading.is_stale) = (!self.is_zoomed, true),
            Command::Search if self.focus == Focus::Details => {
                self.overlay = Some(Overlay::Prompt(Prompt::Find, String::new()))
            }
            Command::Search => {
                self.overlay = Some(Overlay::Prompt(Prompt::Filter, self.query_text().to_owned()))
            }
            Command::FilterAction => self.filter_action(),
            Command::Origin => self.origin(),
            Command::RootCause => self.root_cause(),
            Command::Back => self.back(),
            Command::Copy => self.open_menu(),
            Command::Edit => self.edit(),
            Command::Reveal => self.reveal(),
            Command::Replan => self.replan(),
            Command::Mark | Command::MarkAll => self.mark(command == Command::MarkAll),
            Command::NextUnreviewed => self.next_unreviewed(),
            Command::Hide => self.hide(),
            Command::Unhide => self.set_hidden(|hidden| hidden.clear()),
            Command::Format => {
                (self.format, self.reading.is_stale) = (
                    if self.format == ScriptFormat::Shell {
                        ScriptFormat::Hcl
                    } else {
                        ScriptFormat::Shell
                    },
                    true,
                )
            }
            Command::Write => self.ask_for_file(),
            Command::Changes => self.switch_to(View::Changes),
            Command::Causes => self.switch_to(View::Causes),
            Command::Fixes => self.switch_to(View::Fixes),
            Command::State => self.switch_to(View::State),
            Command::Problems => self.switch_to(View::Problems),
            Command::Review => self.switch_to(View::Review),
            Command::Since => self.switch_to(View::Since),
            Command::Help => self.overlay = Some(Overlay::Help(0)),
            Command::Cancel => self.cancel(),
            Command::Suspend => self.effects.push(Effect::Suspend),
            Command::Quit => self.quit(),
        }
        self.reading.is_stale |= Layout::of(self).details.width != layout.details.width;
    }

    pub fn query_text(&self) -> &str {
        self.material.as_ref().map_or("", |material| &material.query.text)
    }

    pub fn switch_to(&mut self, view: View) {
        self.focus = Focus::List;
        self.show(view);
    }

    fn cancel(&mut self) {
        match self.focus {
            _ if !self.reading.needle.is_empty() => self.reading.needle.clear(),
            Focus::Details => self.focus = Focus::List,
            Focus::List if self.is_zoomed => self.is_zoomed = false,
            Focus::List if self.query_text().is_empty() => {
                (self.selected_fixes, self.reading.is_stale) = (Arc::default(), true)
            }
            Focus::List => self.set_query(Arc::default()),
        }
    }

    fn move_by(&mut self, rows: isize) {
        if self.focus == Focus::List {
            return self.list_mut().move_by(rows);
        }
        let (lines, reading) = (&self.reading.details.lines, self.reading.cursor);
        let extent = |line: usize| {
            lines.get(line).map_or(0..0, |(row, _)| {
                lines.partition_point(|(at, _)| at < row)
                    ..lines.partition_point(|(at, _)| at <= row)
            })
        };
        let mut line = match (rows, extent(reading)) {
            (1, here) if here.len() <= TALL => here.end,
            (-1, here) if here.len() <= TALL => here.start.saturating_sub(1),
            _ => reading.saturating_add_signed(rows),
        };
        if lines.get(line).is_some_and(|(_, blank)| blank.spans.is_empty()) {
            line = line.saturating_add_signed(rows.signum());
        }
        self.reading.cursor = line.min(lines.len().saturating_sub(1));
    }

    pub fn scroll_details(&mut self, rows: isize) {
        let height = usize::from(Layout::of(self).details.height);
        let (length, reading) = (self.reading.details.lines.len(), &mut self.reading);
        reading.top = reading.top.saturating_add_signed(rows).min(length.saturating_sub(height));
        reading.cursor = reading.cursor.saturating_add_signed(rows).min(length.saturating_sub(1));
    }

    /// The cursor starts on the first line that is in view.
    fn enter_details(&mut self) {
        if !self.reading.details.lines.is_empty() {
            (self.focus, self.reading.cursor) =
                (Focus::Details, self.reading.cursor.max(self.reading.top));
        }
    }

    fn fold_list(&mut self, command: Command) {
        let (list, Some(at)) = (self.list(), self.list().node()) else { return };
        let (is_fold, is_closed, parent) =
            (list.tree.has_children(at), list.is_closed(at), list.tree.nodes[at].parent);
        match command {
            Command::Collapse if is_fold && !is_closed => self.list_mut().set_closed(at, true),
            Command::Collapse => {
                parent.into_iter().for_each(|parent| self.list_mut().select(parent as usize))
            }
            _ if !is_fold => self.enter_details(),
            Command::Expand if !is_closed => self.list_mut().move_by(1),
            _ => self.list_mut().set_closed(at, !is_closed),
        }
    }

    fn fold_details(&mut self, command: Command) {
        let (fold, target) =
            self.row().map(|row| (row.fold, row.target.clone())).unwrap_or_default();
        match (command, fold, target) {
            (_, Some(fold), _)
                if command == Command::Open || fold.is_open == (command == Command::Collapse) =>
            {
                let toggled = &mut self.reading.view.toggled;
                if !toggled.remove(&fold.id) {
                    toggled.insert(fold.id);
                }
                self.reading.is_stale = true;
            }
            (Command::Collapse, ..) => {
                let (details, indent) =
                    (&self.reading.details, self.row().map_or(0, |row| row.line.indent));
                let is_parent = |(row, _): &(usize, _)| {
                    details.rows[*row].fold.is_some() && details.rows[*row].line.indent < indent
                };
                match details.lines[..self.reading.cursor.min(details.lines.len())]
                    .iter()
                    .rposition(is_parent)
                {
                    Some(parent) => self.reading.cursor = parent,
                    None => self.focus = Focus::List,
                }
            }
            (Command::Open, _, Target::Change(at)) => self.go_to(at, None),
            (Command::Open, _, Target::Attribute(attribute)) if attribute.is_unknown => {
                self.origin()
            }
            (Command::Open, _, Target::Code) => self.open_menu(),
            _ => {}
        }
    }

    fn set_folding(&mut self, folding: Folding) {
        self.reading.view.toggled.clear();
        (self.reading.view.folding, self.reading.is_stale) = (folding, true);
    }

    /// A search in the details unfolds them, so that it misses nothing.
    pub fn find(&mut self, needle: &str) {
        if !needle.is_empty() && self.reading.view.folding != Folding::Open {
            self.set_folding(Folding::Open);
        }
        self.reading.needle = needle.to_ascii_lowercase();
        self.seek(0, true);
    }

    /// Moves to a line that holds the needle, starting `skip` lines from the cursor.
    pub fn seek(&mut self, skip: usize, forward: bool) {
        let reading = &self.reading;
        let (lines, length) = (&reading.details.lines, reading.details.lines.len());
        if reading.needle.is_empty() || length == 0 {
            return;
        }
        let holds = |line: &crate::present::Line| {
            line.to_string().to_ascii_lowercase().contains(&reading.needle)
        };
        let is_match = |at: &usize| {
            let (row, line) = &lines[*at];
            // A match that the wrapping splits is found at the first line of its row.
            let starts_wrapped = lines.get(at + 1).is_some_and(|(next, _)| next == row)
                && (*at == 0 || lines[at - 1].0 != *row);
            holds(line)
                || (starts_wrapped
                    && reading.details.rows[*row].unified().any(holds)
                    && !lines[*at..]
                        .iter()
                        .take_while(|(other, _)| other == row)
                        .any(|(_, line)| holds(line)))
        };
        match (skip..length + skip)
            .map(|step| {
                if forward {
                    (reading.cursor + step) % length
                } else {
                    (reading.cursor + 2 * length - step) % length
                }
            })
            .find(is_match)
        {
            Some(at) => self.reading.cursor = at,
            None if reading.is_stale || self.awaits_details() => {}
            None => self.warn(Some("No match in these details.".to_owned())),
        }
    }

    fn next(&mut self, forward: bool) {
        if self.focus == Focus::Details && !self.reading.needle.is_empty() {
            return self.seek(1, forward);
        }
        let Some(material) = &self.material else { return };
        let destroys = |item: Item| {
            item.change().is_some_and(|at| material.analysis.inputs.change(at).destroys())
        };
        let any_match = || {
            self.list().find(forward, |item| {
                !material.query.is_empty()
                    && (item.change().is_some() || matches!(item, Item::Stored(..)))
            })
        };
        match self.list().find(forward, destroys).or_else(any_match) {
            Some(at) => self.list_mut().select(at),
            None => self.say("Nothing in this list is destroyed."),
        }
    }

    fn filter_action(&mut self) {
        let words: Vec<_> = self.query_text().split(' ').map(str::to_owned).collect();
        let present = crate::present::change::KINDS
            .into_iter()
            .filter(|kind| self.tally.get(*kind) > 0)
            .map(|kind| format!("action:{}", kind.word()));
        let mut choices = present.filter(|term| term.parse::<Query>().is_ok());
        let next = match words.iter().find(|word| word.starts_with("action:")) {
            Some(current) => choices.skip_while(|term| term != current).nth(1),
            None => choices.next(),
        };
        let rest =
            words.iter().filter(|word| !word.is_empty() && !word.starts_with("action:")).cloned();
        if let Ok(query) = next.into_iter().chain(rest).collect::<Vec<_>>().join(" ").parse() {
            self.set_query(Arc::new(query));
        }
    }

    /// The attribute under the cursor of the details.
    pub fn attribute(&self) -> Option<&Attribute> {
        match &self.row().filter(|_| self.focus == Focus::Details)?.target {
            Target::Attribute(attribute) => Some(attribute),
            _ => None,
        }
    }

    fn origin(&mut self) {
        let (Some(material), Some(at)) = (&self.material, self.subject()) else {
            return self.say("Select a change first.");
        };
        let (causes, attribute) = (material.analysis.causes(at.unit), self.attribute());
        let direct = attribute.and_then(|attribute| causes.link_into(at.change, &attribute.path));
        // What the provider computes is unknown because of whatever drives the instance.
        let driver = || {
            causes
                .links(at.change)
                .into_iter()
                .next()
                .filter(|_| attribute.is_none_or(|attribute| attribute.is_unknown))
        };
        match direct.or_else(driver) {
            Some(link) => self
                .go_to(ChangeRef { unit: at.unit, change: link.from }, Some(link.from_attribute)),
            None if causes.root_count(at.change) == 0 => {
                self.say("Cannot tell where this comes from.")
            }
            None => self.say("This comes from no other change: it starts here."),
        }
    }

    fn root_cause(&mut self) {
        let (Some(material), Some(at)) = (&self.material, self.subject()) else {
            return self.say("Select a change first.");
        };
        let causes = material.analysis.causes(at.unit);
        let read = self
            .attribute()
            .and_then(|attribute| causes.link_into(at.change, &attribute.path))
            .and_then(|link| causes.roots_of(&link).next());
        match read.or_else(|| causes.roots(at.change).find(|root| *root != at.change)) {
            Some(root) => self.go_to(
                ChangeRef { unit: at.unit, change: root },
                causes.root_cause(root).and_then(|cause| cause.attributes.first().cloned()),
            ),
            None if causes.root_count(at.change) == 0 => self.say("Cannot tell the root cause."),
            None if self.view != View::Changes => self.go_to(at, None),
            None => self.say("This is the root cause."),
        }
    }

    fn go_to(&mut self, at: ChangeRef, attribute: Option<Path>) {
        let (Some(material), Some(item)) = (&self.material, self.list().item()) else { return };
        let row = self.reading.details.lines.get(self.reading.cursor).map_or(0, |(row, _)| *row);
        let visit = Visit {
            view: self.view,
            item,
            focus: self.focus,
            row,
            query: Arc::clone(&material.query),
        };
        if self.view == View::Changes && item.change() == Some(at) {
            return;
        }
        self.history.push(visit);
        self.show(View::Changes);
        if !self.select(Item::Change(at, 0)) {
            self.set_query(Arc::default());
            self.material.iter_mut().for_each(|material| {
                material.shows_unchanged |= !material.analysis.inputs.change(at).is_change()
            });
            self.invalidate();
            self.panes[View::Changes as usize].wanted = Some(Wanted::Item(Item::Change(at, 0)));
        }
        self.reading.landing = attribute
            .filter(|path| !path.is_empty() && self.focus == Focus::Details)
            .map(Landing::Attribute);
    }

    /// Selects an item in the current list, if that is up to date and has it.
    fn select(&mut self, wanted: Item) -> bool {
        let is_it = |item: Item| {
            item == wanted || (matches!(item, Item::Change(..)) && item.change() == wanted.change())
        };
        let found = self
            .list()
            .tree
            .nodes
            .iter()
            .position(|node| is_it(node.item))
            .filter(|_| self.pane().is_current());
        found.inspect(|at| self.list_mut().select(*at)).is_some()
    }

    fn back(&mut self) {
        let Some(visit) = self.history.pop() else {
            return self.say("There is nothing to go back to.");
        };
        self.set_query(visit.query);
        self.show(visit.view);
        let is_still_there = self.pane().is_current() && self.list().item() == Some(visit.item);
        if !is_still_there && !self.select(visit.item) {
            self.panes[visit.view as usize].wanted = Some(Wanted::Item(visit.item));
        }
        (self.focus, self.reading.landing) = (visit.focus, Some(Landing::Row(visit.row)));
    }

    fn edit(&mut self) {
        let Some(material) = &self.material else { return };
        let rows = &self.reading.details.rows;
        let under_cursor =
            self.row().filter(|_| self.focus == Focus::Details).and_then(|row| row.place.clone());
        // For a root cause, the line that changed says more than the start of its block.
        let own = |row: &&crate::present::Row| matches!(row.target, Target::Change(at) if Some(at) == self.subject());
        let place = under_cursor.or_else(|| {
            rows.iter().rev().filter(own).chain(rows).find_map(|row| row.place.clone())
        });
        let unit = match self.list().item() {
            Some(Item::Diagnostic(unit, _)) => Some(unit),
            _ => self.subject().map(|at| at.unit),
        };
        let dir = unit
            .and_then(|unit| material.analysis.plan(unit).dir.clone())
            .unwrap_or_else(|| ".".into());
        match place {
            Some(place) => self.effects.push(Effect::Edit(dir.join(&*place.file), place.line)),
            None => self.say(
                "No line of source is known for this. Pass --source DIR, or open the saved plan.",
            ),
        }
    }

    fn reveal(&mut self) {
        let Some(id) =
            self.attribute().filter(|attribute| attribute.is_secret).map(|attribute| attribute.id)
        else {
            return self.say(format!(
                "Put the cursor on a sensitive value first: {} enters the details.",
                self.config.keymap.hint(Command::Focus)
            ));
        };
        if !self.reading.view.revealed.remove(&id) {
            self.reading.view.revealed.insert(id);
        }
        self.reading.is_stale = true;
    }

    fn replan(&mut self) {
        match &self.material {
            _ if self.progress.is_some() => {}
            Some(material) if self.can_reload => {
                self.effects.push(Effect::Load(Some(material.baseline())));
                self.progress = Some("Starting".to_owned());
            }
            _ => self
                .say("This input cannot be read again. `whyplan plan` can plan again and again."),
        }
    }

    fn mark(&mut self, everything: bool) {
        let (tree, Some(at)) = (Arc::clone(&self.list().tree), self.list().node()) else { return };
        let items = || -> Box<dyn Iterator<Item = Item>> {
            if everything {
                Box::new(tree.nodes.iter().map(|node| node.item))
            } else {
                Box::new(tree.subtree(at))
            }
        };
        let Some(material) = &mut self.material else { return };
        if self.view == View::Fixes {
            let (fixes, selected) =
                (material.analysis.fixes(), Arc::make_mut(&mut self.selected_fixes));
            let mut ids: Vec<_> = items()
                .filter_map(|item| if let Item::Fix(id) = item { Some(id) } else { None })
                .collect();
            ids.extend(
                fixes.ids().filter(|id| {
                    tree.nodes[at].item == Item::Recommended && !fixes.get(*id).opt_in
                }),
            );
            let selects = !ids.iter().all(|id| selected.contains(id));
            ids.into_iter().for_each(|id| {
                _ = if selects { selected.insert(id) } else { selected.remove(&id) }
            });
            self.reading.is_stale = true;
            return;
        }
        let changes: Vec<_> = items()
            .filter_map(Item::change)
            .filter(|at| material.analysis.inputs.change(*at).is_change())
            .collect();
        let (marks, reviewed) = (
            !changes.iter().all(|at| material.reviewed.has(*at)),
            Arc::make_mut(&mut material.reviewed),
        );
        changes.iter().for_each(|at| reviewed.set(*at, marks));
        let (analysis, amount) = (Arc::clone(&material.analysis), changes.len());
        match self.marks.clone() {
            _ if amount == 0 => return self.say("Only changes can be marked as reviewed."),
            Some(store) => self.effects.push(Effect::Work(
                Lane::Marks,
                Box::new(move || Event::Notice(store.save(&analysis, &changes, marks))),
            )),
            None => self.warn(Some(
                "There is no state folder, so marks last only until you quit.".to_owned(),
            )),
        }
        self.marks_changed();
        if marks {
            self.next_unreviewed();
        } else {
            self.say(format!("Unmarked {}.", count(amount, "change")));
        }
    }

    fn next_unreviewed(&mut self) {
        let Some(material) = &self.material else { return };
        let is_due = |item: Item| {
            item.change().is_some_and(|at| {
                !material.reviewed.has(at) && material.analysis.inputs.change(at).is_change()
            })
        };
        let Some(at) = self.list().find(true, is_due) else {
            return self.say(if material.reviewed.count() == self.changes {
                format!("All {} reviewed.", count(self.changes, "change"))
            } else {
                "Everything in this list is reviewed.".to_owned()
            });
        };
        // Among alike changes, the group is what gets read.
        let group =
            self.list().tree.nodes[at].parent.map(|parent| parent as usize).filter(|parent| {
                matches!(self.view, View::Review | View::Causes) && self.list().is_closed(*parent)
            });
        self.list_mut().select(group.unwrap_or(at));
        self.panes[self.view as usize].wanted =
            self.pane().wanted.as_ref().and(self.list().item()).map(Wanted::Item);
    }

    fn hide(&mut self) {
        let first_change = || {
            let rows = self
                .reading
                .details
                .rows
                .iter()
                .filter(|_| self.focus == Focus::List && self.view == View::Review);
            rows.filter(|row| row.fold.is_none()).find_map(|row| match &row.target {
                Target::Attribute(attribute) if attribute.changes => Some(&**attribute),
                _ => None,
            })
        };
        match self.attribute().or_else(first_change) {
            None => self.say(format!(
                "Put the cursor on an attribute first: {} enters the details.",
                self.config.keymap.hint(Command::Focus)
            )),
            Some(attribute) if attribute.forces => {
                self.warn(Some("What forces a replacement cannot be hidden.".to_owned()))
            }
            Some(attribute) => {
                let path = Path(
                    attribute
                        .path
                        .0
                        .iter()
                        .filter(|step| matches!(step, Step::Name(_)))
                        .cloned()
                        .collect(),
                );
                let notice = format!(
                    "Hiding {path} everywhere, except where it forces a replacement. {} shows it again.",
                    self.config.keymap.hint(Command::Unhide)
                );
                self.set_hidden(|hidden| hidden.push(path));
                self.say(notice);
            }
        }
    }

    fn set_hidden(&mut self, change: impl FnOnce(&mut Vec<Path>)) {
        let Some(material) = &mut self.material else { return };
        change(&mut material.hidden.0);
        material.alike = Arc::default();
        self.panes[View::Review as usize].invalidate();
        self.reading.is_stale = true;
        self.analyse(|material| _ = material.alike());
    }
}
