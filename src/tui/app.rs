//! The UI's state, and how it takes in results from other threads. It does no I/O: it asks for that
//! through effects.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::copy::{Clip, Menu};
use super::details::{self, Details};
use super::event::{Effect, Event, Input, Lane, Loaded};
use super::label::address_of;
use super::layout::Layout;
use super::tree::{Item, List, Tree, scrolled};
use super::views::{Material, VIEWS, View};
use crate::analysis::{Marks, Reviewed};
use crate::config::{Command, Config};
use crate::fix::{FixId, ScriptFormat};
use crate::model::{Address, ChangeRef, Path, Severity};
use crate::present::change::{Kind, Tally};
use crate::present::diff::DiffView;
use crate::present::{self, Line, Role, Target};
use crate::query::Query;
use crate::review::Hidden;

/// From this many columns, diffs are side by side.
const WIDE: u16 = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    List,
    Details,
}

pub enum Overlay {
    /// Scrolled down by this many rows.
    Help(usize),
    Copy(Menu),
    Prompt(Prompt, String),
    /// Whether to replace this file with this text.
    Overwrite(PathBuf, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Filter,
    Find,
    File,
}

/// One view's list, and the numbers of the tree that was asked for and of the one that it has.
#[derive(Default)]
pub struct Pane {
    pub list: List,
    requested: u64,
    received: u64,
    /// `requested` again, for the thread that builds the tree.
    newest: Arc<AtomicU64>,
    is_current: bool,
    /// What to select in the next tree, if not its best match.
    pub wanted: Option<Wanted>,
}

pub enum Wanted {
    Item(Item),
    /// After a new plan, whose indexes are others.
    Address(Address),
}

/// A place to go back to.
pub struct Visit {
    pub view: View,
    pub item: Item,
    pub focus: Focus,
    pub row: usize,
    pub query: Arc<Query>,
}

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
    subject: Option<(View, u64, usize)>,
    item: Option<Item>,
    requested: u64,
    received: u64,
    pub is_stale: bool,
    pub view: DiffView,
    pub landing: Option<Landing>,
    pub needle: String,
}

pub struct App {
    pub config: Config,
    pub ascii: bool,
    pub size: (u16, u16),
    /// Absent until the first load ends.
    pub material: Option<Material>,
    pub tally: Tally,
    pub changes: usize,
    pub overview: Line,
    pub marks: Option<Arc<Marks>>,
    /// Counts the loads, so that results for an earlier one are told apart.
    edition: u64,
    pub awaits_marks: bool,
    pub view: View,
    pub panes: [Pane; VIEWS.len()],
    pub reading: Reading,
    pub focus: Focus,
    pub is_zoomed: bool,
    pub side_by_side: Option<bool>,
    pub overlay: Option<Overlay>,
    pub notice: Option<Line>,
    /// What is being loaded.
    pub progress: Option<String>,
    pub can_reload: bool,
    pub runs_plan: bool,
    pub is_quitting: bool,
    pub failure: Option<String>,
    pub history: Vec<Visit>,
    pub selected_fixes: Arc<BTreeSet<FixId>>,
    pub format: ScriptFormat,
    /// For each node of the current list, how many reviewed changes come before it.
    pub reviewed_before: Vec<(u32, u32)>,
    pub copied: Vec<Clip>,
    /// Input that must wait for a result, since it acts on that.
    pub deferred: VecDeque<Input>,
    pub effects: Vec<Effect>,
    first_query: Arc<Query>,
}

impl Pane {
    pub fn invalidate(&mut self) {
        self.is_current = false;
        self.wanted = self.wanted.take().or(self.list.item().map(Wanted::Item));
    }

    pub fn is_current(&self) -> bool {
        self.is_current && self.received == self.requested
    }
}

impl App {
    pub fn new(config: Config, filter: Query, size: (u16, u16)) -> App {
        App {
            ascii: config.is_ascii(),
            config,
            size,
            material: None,
            tally: Tally::default(),
            changes: 0,
            overview: Line::default(),
            marks: None,
            edition: 0,
            awaits_marks: false,
            view: View::Changes,
            panes: Default::default(),
            reading: Reading::default(),
            focus: Focus::List,
            is_zoomed: false,
            side_by_side: None,
            overlay: None,
            notice: None,
            progress: Some("Starting".to_owned()),
            can_reload: false,
            runs_plan: false,
            is_quitting: false,
            failure: None,
            history: Vec::new(),
            selected_fixes: Arc::default(),
            format: ScriptFormat::Shell,
            reviewed_before: Vec::new(),
            copied: Vec::new(),
            deferred: VecDeque::new(),
            effects: vec![Effect::Load(None)],
            first_query: Arc::new(filter),
        }
    }

    pub fn update(&mut self, event: Event) {
        match event {
            Event::Input(input) if self.jumps_the_queue(&input) => self.input(input),
            Event::Input(input) => self.deferred.push_back(input),
            Event::Resize(columns, rows) => {
                (self.size, self.reading.is_stale) = ((columns, rows), true)
            }
            Event::Progress(text) if self.progress.is_some() && !self.is_quitting => {
                self.progress = Some(text)
            }
            Event::Progress(_) => {}
            Event::Loaded(result) => self.loaded(result),
            Event::Analysed => self.analysed(),
            Event::Marks(edition, reviewed, notice) if edition == self.edition => {
                self.awaits_marks = false;
                self.warn(notice);
                self.material
                    .iter_mut()
                    .for_each(|material| material.reviewed = Arc::new(reviewed.clone()));
                self.marks_changed();
            }
            Event::Marks(..) => {}
            Event::Tree(view, number, tree) => self.tree_arrived(view, number, tree),
            Event::Details(number, details) => self.details_arrived(number, details),
            Event::Copied(delivery) => self.delivered(delivery),
            Event::Written(path, text, result) => self.written(path, text, result),
            Event::Notice(notice) => self.warn(notice),
            Event::Suspend => self.effects.push(Effect::Suspend),
            Event::Terminate => self.quit(),
        }
        self.settle();
        while let Some(input) =
            self.deferred.front().cloned().filter(|input| !self.must_wait(input))
        {
            self.deferred.pop_front();
            self.input(input);
            self.settle();
        }
    }

    pub fn pane(&self) -> &Pane {
        &self.panes[self.view as usize]
    }

    pub fn list(&self) -> &List {
        &self.pane().list
    }

    pub fn list_mut(&mut self) -> &mut List {
        &mut self.panes[self.view as usize].list
    }

    pub fn awaits_tree(&self) -> bool {
        self.material.is_none() || self.pane().received != self.pane().requested
    }

    pub fn awaits_details(&self) -> bool {
        self.reading.received != self.reading.requested
    }

    pub fn row(&self) -> Option<&present::Row> {
        let details = &self.reading.details;
        details.rows.get(details.lines.get(self.reading.cursor)?.0)
    }

    /// The change that commands act on: the selected one, or the one that the selected row is about.
    pub fn subject(&self) -> Option<ChangeRef> {
        let (material, list) = (self.material.as_ref()?, self.list());
        match list.item()? {
            Item::Alike | Item::Cause(_) => list.tree.subtree(list.node()?).find_map(Item::change),
            Item::Difference(at) => material.since.as_ref()?.differences[at as usize].new,
            Item::Diagnostic(unit, at) => present::problem::change_of(
                &material.analysis,
                unit,
                &material.analysis.plan(unit).diagnostics[at as usize],
            ),
            Item::Drift(unit, at) => Some(ChangeRef {
                unit,
                change: material
                    .analysis
                    .plan(unit)
                    .find(&material.analysis.plan(unit).drift[at as usize].address)?,
            }),
            Item::Fix(id) => material.analysis.fixes().get(id).related.first().copied(),
            item => item.change(),
        }
    }

    pub fn say(&mut self, text: impl AsRef<str>) {
        self.notice = Some(Line::new(Role::Strong, text));
    }

    pub fn warn(&mut self, text: Option<String>) {
        self.notice = text
            .map(|text| Line::new(Role::Warning, text.replace('\n', " ")))
            .or(self.notice.take());
    }

    pub fn quit(&mut self) {
        self.is_quitting = true;
        if self.runs_plan && self.progress.is_some() {
            self.progress = Some("Waiting for the plan to stop and release its lock".to_owned());
            self.effects.push(Effect::Interrupt);
        } else {
            self.effects.push(Effect::Quit);
        }
    }

    /// Marks every list as out of date. Each keeps its selection where it can.
    pub fn invalidate(&mut self) {
        self.panes.iter_mut().for_each(Pane::invalidate);
    }

    pub fn is_side_by_side(&self) -> bool {
        self.side_by_side.unwrap_or(self.size.0 >= WIDE)
    }

    pub fn show(&mut self, view: View) {
        self.view = view;
        // A request from before may have been replaced by another view's.
        let pane = &mut self.panes[view as usize];
        pane.is_current &= pane.received == pane.requested;
        self.count_reviewed();
    }

    /// Asks for whatever the state now calls for, and keeps the cursors on screen.
    fn settle(&mut self) {
        let (view, Some(material)) = (self.view, &self.material) else { return };
        let pane = &mut self.panes[view as usize];
        if !std::mem::replace(&mut pane.is_current, true) {
            pane.requested += 1;
            let (material, number) = (material.clone(), pane.requested);
            let newest = Arc::clone(&pane.newest);
            newest.store(number, Ordering::Relaxed);
            let is_superseded = move || newest.load(Ordering::Relaxed) != number;
            let lane = if matches!(view, View::Changes | View::State) {
                Lane::Search
            } else {
                Lane::SlowSearch
            };
            self.effects.push(Effect::Work(
                lane,
                Box::new(move || Event::Tree(view, number, material.tree(view, &is_superseded))),
            ));
        }
        let layout = Layout::of(self);
        self.request_details(usize::from(layout.details.width));
        let list = self.list_mut();
        list.top =
            scrolled(list.top, list.cursor, usize::from(layout.list.height), list.visible.len());
        let (reading, height) = (&mut self.reading, usize::from(layout.details.height));
        reading.top = match self.focus {
            Focus::Details => {
                scrolled(reading.top, reading.cursor, height, reading.details.lines.len())
            }
            Focus::List => reading.top.min(reading.details.lines.len().saturating_sub(height)),
        };
    }

    fn request_details(&mut self, width: usize) {
        let side_by_side = self.is_side_by_side();
        let (list, Some(material)) = (&self.panes[self.view as usize].list, &self.material) else {
            return;
        };
        let (subject, reading) = (
            list.node().map(|node| (self.view, self.panes[self.view as usize].received, node)),
            &mut self.reading,
        );
        if subject != reading.subject {
            let is_same = reading.item == list.item()
                && reading.item.is_some_and(|item| item.change().is_some());
            if !is_same {
                // A revealed secret is masked again as soon as the cursor leaves its instance.
                (reading.view, reading.cursor, reading.top) = (DiffView::default(), 0, 0);
                reading.details = Details::default();
            }
            (reading.subject, reading.item, reading.is_stale) = (subject, list.item(), true);
        }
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

    fn details_arrived(&mut self, number: u64, details: Details) {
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

    /// Freeing something large would cost a frame, so another thread does it.
    fn discard(&mut self, size: usize, garbage: impl Send + 'static) {
        if size > 20_000 {
            self.effects.push(Effect::Work(
                Lane::Analysis,
                Box::new(move || {
                    drop(garbage);
                    Event::Notice(None)
                }),
            ));
        }
    }

    fn tree_arrived(&mut self, view: View, number: u64, tree: Tree) {
        let (pane, Some(material)) = (&mut self.panes[view as usize], &self.material) else {
            return;
        };
        if number != pane.requested {
            return self.discard(tree.nodes.len(), tree);
        }
        let is_wanted = |wanted: &Wanted, item: Item| match wanted {
            Wanted::Item(Item::Part { .. } | Item::Alike | Item::FixModule) => false,
            Wanted::Item(wanted) => {
                *wanted == item || (wanted.change().is_some() && wanted.change() == item.change())
            }
            Wanted::Address(address) => address_of(material, item) == Some(address),
        };
        let wanted = pane.wanted.take();
        let found = wanted
            .as_ref()
            .and_then(|wanted| tree.nodes.iter().position(|node| is_wanted(wanted, node.item)));
        let (best, old) = (tree.best, std::mem::replace(&mut pane.list, List::new(tree)));
        (pane.received, pane.list.top) = (number, old.top);
        match found.or(best) {
            Some(at) => pane.list.select(at),
            None if wanted.is_some() => pane.list.move_by(old.cursor as isize),
            None => {}
        }
        // What the user was looking at is no longer planned, which is the news.
        if matches!(wanted, Some(Wanted::Address(_)))
            && found.is_none()
            && view == self.view
            && material.since.is_some()
        {
            self.show(View::Since);
        }
        self.discard(old.tree.nodes.len(), old);
        self.count_reviewed();
    }

    pub fn count_reviewed(&mut self) {
        let Some(material) = &self.material else { return };
        self.reviewed_before.clear();
        if material.reviewed.count() > 0 {
            let mut counts = (0, 0);
            self.reviewed_before.push(counts);
            self.reviewed_before.extend(self.panes[self.view as usize].list.tree.nodes.iter().map(
                |node| {
                    let change = node.item.change();
                    counts = (
                        counts.0 + u32::from(change.is_some_and(|at| material.reviewed.has(at))),
                        counts.1 + u32::from(change.is_some()),
                    );
                    counts
                },
            ));
        }
    }

    pub fn marks_changed(&mut self) {
        if self.material.as_ref().is_some_and(|material| material.query.asks_for_marks()) {
            self.invalidate();
        }
        self.reading.is_stale = true;
        self.count_reviewed();
    }

    fn analysed(&mut self) {
        self.reading.is_stale = true;
        if let Some(material) =
            self.material.as_ref().filter(|material| material.analysis.is_traced())
        {
            self.overview = present::cause::overview(&material.analysis);
        }
    }

    /// Works something out in the background, and then draws again.
    pub fn analyse(&mut self, work: fn(&Material)) {
        if let Some(material) = self.material.clone() {
            self.effects.push(Effect::Work(
                Lane::Analysis,
                Box::new(move || {
                    work(&material);
                    Event::Analysed
                }),
            ));
        }
    }

    fn loaded(&mut self, result: Result<Box<Loaded>, String>) {
        self.progress = None;
        let Loaded { analysis, marks, since } = match result {
            Ok(loaded) if !self.is_quitting => *loaded,
            Err(message) if self.material.is_some() && !self.is_quitting => {
                return self.warn(Some(message));
            }
            result => {
                self.failure = result.err().filter(|_| self.material.is_none());
                return self.effects.push(Effect::Quit);
            }
        };
        let old = self.material.take();
        for pane in &mut self.panes {
            let address = old
                .as_ref()
                .zip(pane.list.item())
                .and_then(|(old, item)| address_of(old, item).cloned());
            *pane = Pane {
                requested: pane.requested + 1,
                wanted: address.map(Wanted::Address),
                ..Pane::default()
            };
        }
        let has_failed = analysis.diagnostics().any(|(_, found)| found.severity == Severity::Error);
        if has_failed
            || (old.is_none()
                && !analysis.inputs.plans.is_empty()
                && analysis.changes().is_empty()
                && analysis
                    .inputs
                    .plans
                    .iter()
                    .any(|plan| !plan.drift.is_empty() || !plan.diagnostics.is_empty()))
        {
            (self.view, self.focus) = (View::Problems, Focus::List);
        } else if analysis.inputs.plans.is_empty() {
            self.view = View::State;
        } else if self.view == View::Problems {
            self.view = if since.is_some() { View::Since } else { View::Changes };
        }
        if let Some(since) = since.as_ref() {
            self.say(format!(
                "Since the plan before: {} {} lists them.",
                present::compare::totals(&since.differences),
                self.config.keymap.hint(Command::Since)
            ));
        } else if analysis.masks_by_name() {
            self.warn(Some(present::problem::MASKED_BY_NAME.to_owned()));
        }
        self.tally = analysis
            .inputs
            .changes()
            .filter(|(_, change)| change.is_change())
            .map(|(_, change)| Kind::of(change))
            .collect();
        self.changes = present::change::KINDS.iter().map(|kind| self.tally.get(*kind)).sum();
        (self.overview, self.history, self.selected_fixes, self.edition) =
            (Line::default(), Vec::new(), Arc::default(), self.edition + 1);
        self.reading = Reading {
            requested: self.reading.requested + 1,
            received: self.reading.requested + 1,
            ..Reading::default()
        };
        self.overlay = self.overlay.take().filter(|overlay| !matches!(overlay, Overlay::Copy(_)));
        self.material = Some(Material {
            reviewed: Arc::new(Reviewed::none(&analysis.inputs)),
            query: old
                .as_ref()
                .map_or_else(|| Arc::clone(&self.first_query), |old| Arc::clone(&old.query)),
            hidden: old
                .as_ref()
                .map_or_else(|| Hidden(self.config.hidden.clone()), |old| old.hidden.clone()),
            shows_unchanged: old.as_ref().is_some_and(|old| old.shows_unchanged),
            since: since.or_else(|| {
                old.as_ref().filter(|_| has_failed).map(|old| {
                    Arc::new(super::views::Since { old: old.baseline(), differences: Vec::new() })
                })
            }),
            alike: Arc::default(),
            analysis: Arc::clone(&analysis),
        });
        self.awaits_marks = marks.is_some();
        if let Some(marks) = marks.clone() {
            let edition = self.edition;
            self.effects.push(Effect::Work(
                Lane::Marks,
                Box::new(move || {
                    let (reviewed, notice) = marks.load(&analysis);
                    Event::Marks(edition, reviewed, notice)
                }),
            ));
        }
        self.marks = marks;
        self.reviewed_before.clear();
        self.analysed();
        self.analyse(|material| _ = material.analysis.groups());
        self.analyse(|material| _ = material.analysis.fixes());
        self.analyse(|material| _ = (!material.hidden.0.is_empty()).then(|| material.alike()));
        // The first `attr:` then answers as quickly as the second.
        self.analyse(|material| {
            material.analysis.inputs.plans.iter().for_each(|plan| _ = plan.changed_attributes())
        });
    }
}

impl Material {
    /// The last plan that did not fail, which the next one is compared with.
    pub fn baseline(&self) -> Arc<crate::analysis::Analysis> {
        let has_failed = self.analysis.inputs.plans.iter().any(|plan| plan.errored);
        Arc::clone(
            self.since.as_ref().filter(|_| has_failed).map_or(&self.analysis, |since| &since.old),
        )
    }
}
