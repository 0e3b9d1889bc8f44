//! The state of the details pane: asking for its lines, and placing the cursor when they come.

use std::sync::Arc;

use super::app::{App, Overlay, Prompt, disposal};
use super::details::{self, Details};
use super::event::{Effect, Event, Lane};
use super::tree::Item;
use super::views::View;
use crate::model::Path;
use crate::present::diff::DiffView;
use crate::present::{self, Target};

/// Where the cursor of the details goes when they arrive.
pub enum Landing {
    Row(usize),
    Attribute(Path),
}

#[derive(Default)]
pub struct Reading {
    pub details: Details,
    /// Both are indexes into its lines.
    pub cursor: usize,
    pub top: usize,
    /// The tree and node that they are, or are about to be, of.
    pub subject: Option<(View, u64, usize)>,
    pub item: Option<Item>,
    pub requested: u64,
    pub received: u64,
    pub is_stale: bool,
    pub view: DiffView,
    pub landing: Option<Landing>,
    pub needle: String,
}

impl App {
    pub fn request_details(&mut self, width: usize) {
        let side_by_side = self.is_side_by_side();
        let (list, Some(material)) = (&self.panes[self.view as usize].list, &self.material) else {
            return;
        };
        let (subject, reading) = (
            list.node().map(|node| (self.view, self.panes[self.view as usize].received, node)),
            &mut self.reading,
        );
        let mut left = Details::default();
        if subject != reading.subject {
            let is_same = reading.item == list.item()
                && reading.item.is_some_and(|item| item.change().is_some());
            if !is_same {
                // A revealed secret is masked again as soon as the cursor leaves its instance.
                (reading.view, reading.cursor, reading.top) = (DiffView::default(), 0, 0);
                left = std::mem::take(&mut reading.details);
            }
            (reading.subject, reading.item, reading.is_stale) = (subject, list.item(), true);
        }
        self.effects.extend(disposal(left.lines.len(), left));
        let (Some(node), true) = (list.node(), std::mem::take(&mut reading.is_stale)) else {
            reading.received = if subject.is_none() { reading.requested } else { reading.received };
            return;
        };
        reading.requested += 1;
        let view = DiffView {
            secrecy: material.analysis.preferences.secrecy,
            hidden: material.hidden.clone(),
            side_by_side,
            is_compact: true,
            ..reading.view.clone()
        };
        let width = if width == 0 { usize::from(self.size.0) } else { width };
        let request = details::Request {
            material: material.clone(),
            tree: Arc::clone(&list.tree),
            node,
            view,
            selected_fixes: Arc::clone(&self.selected_fixes),
            format: self.format,
            width,
            ascii: self.ascii,
        };
        let number = reading.requested;
        self.effects.push(Effect::Work(
            Lane::Details,
            Box::new(move || Event::Details(number, request.build())),
        ));
    }

    pub fn details_arrived(&mut self, number: u64, details: Details) {
        if number != self.reading.requested || self.reading.subject.is_none() {
            return;
        }
        let reading = &mut self.reading;
        let is_final = self.panes[self.view as usize].is_current();
        let row = match reading.landing.take_if(|_| is_final) {
            Some(Landing::Row(row)) => row,
            Some(Landing::Attribute(path)) => {
                let is_at = |row: &present::Row| matches!(&row.target, Target::Attribute(attribute) if attribute.path.first_name() == path.first_name());
                details.rows.iter().position(is_at).unwrap_or(0)
            }
            None => reading.details.lines.get(reading.cursor).map_or(0, |(row, _)| *row),
        };
        reading.cursor = details
            .lines
            .partition_point(|(at, _)| *at < row)
            .min(details.lines.len().saturating_sub(1));
        let old = std::mem::replace(&mut reading.details, details);
        reading.received = number;
        self.discard(old.lines.len(), old);
        if matches!(self.overlay, Some(Overlay::Prompt(Prompt::Find, _))) {
            self.seek(0, true);
        }
    }
}
