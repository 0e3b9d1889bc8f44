//! The UI's state, and how it takes in results from other threads. It does no I/O: it asks for that
//! through effects.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::copy::{Clip, Menu};
use super::event::{Effect, Event, Input, Lane};
use super::label::address_of;
use super::layout::Layout;
use super::reading::Reading;
use super::tree::{Item, List, Tree, scrolled};
use super::views::{Material, VIEWS, View};
use crate::analysis::Marks;
use crate::config::Config;
use crate::fix::{FixId, ScriptFormat};
use crate::model::{Address, ChangeRef};
use crate::present::change::Tally;
use crate::present::{self, Line, Role};
use crate::query::Query;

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
    pub requested: u64,
    pub received: u64,
    /// `requested` again, for the thread that builds the tree.
    pub newest: Arc<AtomicU64>,
    pub is_current: bool,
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
    pub edition: u64,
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
    pub first_query: Arc<Query>,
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

    pub fn discard(&mut self, size: usize, garbage: impl Send + 'static) {
        self.effects.extend(disposal(size, garbage));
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

    pub fn analysed(&mut self) {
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
}

/// Freeing something large would cost a frame, so another thread does it.
pub fn disposal(size: usize, garbage: impl Send + 'static) -> Option<Effect> {
    let free = move || {
        drop(garbage);
        Event::Notice(None)
    };
    (size > 20_000).then(|| Effect::Work(Lane::Analysis, Box::new(free)))
}
