//! Going along a chain, back again, and to a line of source.

use std::sync::Arc;

use super::app::{App, Focus, Visit, Wanted};
use super::event::Effect;
use super::reading::Landing;
use super::tree::Item;
use super::views::View;
use crate::model::{ChangeRef, Path};
use crate::present::Target;

impl App {
    pub fn origin(&mut self) {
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

    pub fn root_cause(&mut self) {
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

    pub fn go_to(&mut self, at: ChangeRef, attribute: Option<Path>) {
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

    pub fn back(&mut self) {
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

    pub fn edit(&mut self) {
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
}
