//! Marking changes as reviewed, selecting fixes, and hiding attributes.

use std::sync::Arc;

use super::app::{App, Focus, Wanted};
use super::event::{Effect, Event, Lane};
use super::tree::Item;
use super::views::View;
use crate::config::Command;
use crate::model::{Path, Step};
use crate::present::{Target, count};

impl App {
    pub fn mark(&mut self, everything: bool) {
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

    pub fn next_unreviewed(&mut self) {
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

    pub fn hide(&mut self) {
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

    pub fn set_hidden(&mut self, change: impl FnOnce(&mut Vec<Path>)) {
        let Some(material) = &mut self.material else { return };
        change(&mut material.hidden.0);
        material.alike = Arc::default();
        self.panes[View::Review as usize].invalidate();
        self.reading.is_stale = true;
        self.analyse(|material| _ = material.alike());
    }
}
