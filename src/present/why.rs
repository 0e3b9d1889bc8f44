//! A change's chains in sentences, from each root down.

use super::change::{Kind, data_mark, reason};
use super::value::brief_change;
use super::{Line, Role, Row, Target, count};
use crate::analysis::Analysis;
use crate::cause::{Branch, Causes, Evidence, Link, LinkKind, RootCause, RootKind};
use crate::diff::Node;
use crate::model::{
    Action, ChangeId, ChangeRef, Format, Path, Place, Plan, ReplaceOrder, Secrecy, Sides, UnitId,
    Value,
};
use crate::review::{Hidden, edits};
use crate::source::{Provenance, Span};

/// Chains are spelled out for this many of a change's roots.
const MOST_CHAINS: usize = 3;
/// A root's sentence gives the values of this many attributes.
const MOST_VALUES: usize = 3;
const DEEPEST_INDENT: usize = 8;
const LONGEST_EXCERPT: usize = 100;

/// Puts one plan's causes into words.
#[derive(Clone, Copy)]
pub struct Narrator<'a> {
    unit: UnitId,
    plan: &'a Plan,
    causes: &'a Causes,
    secrecy: Secrecy,
}

impl<'a> Narrator<'a> {
    pub fn new(analysis: &'a Analysis, unit: UnitId) -> Narrator<'a> {
        Narrator {
            unit,
            plan: analysis.plan(unit),
            causes: analysis.causes(unit),
            secrecy: analysis.preferences.secrecy,
        }
    }

    /// The chains to a change, and how far to trust them.
    pub fn rows(&self, id: ChangeId) -> Vec<Row> {
        let (mut rows, subject) = (Vec::new(), &self.plan.change(id).address);
        let name = |step: ChangeId| match &self.plan.change(step).address {
            _ if step == id => "this",
            near if near.module() == subject.module() => near.local(),
            far => far.as_str(),
        };
        let others = self.causes.roots(id).filter(|root| *root != id).take(MOST_CHAINS);
        for root in others.chain(self.causes.has_root(id, id).then_some(id)) {
            let chain = self.causes.chain(id, root);
            let place = chain.cause.and_then(|cause| self.place(cause.span));
            let sentence = chain.cause.map(|cause| self.root_sentence(root, cause));
            rows.extend(self.step(root, name(root), true, place, sentence));
            if chain.is_cut {
                rows.push(Line::new(Role::Dim, "└ … through more steps than are shown").into());
            }
            for link in &chain.links {
                rows.extend(self.step(
                    link.to,
                    name(link.to),
                    false,
                    self.place(link.span),
                    Some(self.link_sentence(link)),
                ));
            }
        }
        let others = self.causes.root_count(id) - usize::from(self.causes.has_root(id, id));
        if others > MOST_CHAINS {
            rows.push(
                Line::new(
                    Role::Dim,
                    format!("… and {}.", count(others - MOST_CHAINS, "more root cause")),
                )
                .into(),
            );
        }
        rows.extend(self.verdicts(id).into_iter().map(Row::from));
        rows
    }

    fn step(
        &self,
        id: ChangeId,
        name: &str,
        is_root: bool,
        place: Option<Place>,
        sentence: Option<Line>,
    ) -> Vec<Row> {
        let change = self.plan.change(id);
        let head = Line::new(Role::Dim, if is_root { "" } else { "└ " })
            .then(Kind::of(change).sign())
            .with(Role::Strong, name)
            .with(Role::RootCause, if is_root { "  ROOT CAUSE" } else { "" })
            .then(if name == "this" { Line::default() } else { data_mark(change) })
            .with(
                Role::Place,
                place.as_ref().map(|place| format!("  {place}")).unwrap_or_default(),
            );
        let target = Target::Change(ChangeRef { unit: self.unit, change: id });
        let row =
            |line| Row { line, target: target.clone(), place: place.clone(), ..Row::default() };
        std::iter::once(head).chain(sentence.map(|line| line.indented(4))).map(row).collect()
    }

    /// One change of the tree under a root, with the link that leads to it.
    pub fn branch(&self, branch: Branch) -> Vec<Row> {
        let Branch { change: id, root, depth } = branch;
        let (span, sentence) =
            match (self.causes.root_cause(id), self.causes.link_towards(id, root)) {
                (Some(cause), _) if depth == 0 => (cause.span, Some(self.root_sentence(id, cause))),
                (_, Some(link)) => (link.span, Some(self.link_sentence(&link))),
                _ => (Span::NOWHERE, None),
            };
        let change = self.plan.change(id);
        let name =
            if depth > 0 && change.address.module() == self.plan.change(root).address.module() {
                change.address.local()
            } else {
                change.address.as_str()
            };
        let mut rows = self.step(id, name, depth == 0, self.place(span), sentence);
        rows.extend(self.verdicts(id).into_iter().map(|line| Row::from(line.indented(4))));
        rows.iter_mut()
            .for_each(|row| row.line.indent += 2 * depth.saturating_sub(1).min(DEEPEST_INDENT));
        rows
    }

    /// What follows from the chains, and how sure they are.
    pub fn verdicts(&self, id: ChangeId) -> Vec<Line> {
        let (change, mut lines) = (self.plan.change(id), Vec::new());
        if change.action.is_replace() && self.causes.is_avoidable(id) {
            lines.push(Line::new(Role::Create, "Probably avoidable: ").with(
                Role::Plain,
                "the value is only unknown for now, and will most likely come back the same.",
            ));
        }
        if let Some(block) = self
            .causes
            .inherited_order(&change.address)
            .filter(|_| change.action == Action::Replace(ReplaceOrder::CreateThenDelete))
        {
            lines.push(Line::new(
                Role::Dim,
                format!("It inherits create_before_destroy from {block}, which depends on it."),
            ));
        }
        lines.extend(self.caveat(id));
        lines
    }

    pub fn caveat(&self, id: ChangeId) -> Option<Line> {
        let has_hcl = self.causes.source().provenance != Provenance::Plan;
        let (label, rest) = match self.causes.evidence(id) {
            Evidence::None if self.plan.format == Format::Stream => {
                ("Cannot tell why: ", "the -json stream has no values. Open the saved plan.")
            }
            Evidence::None if has_hcl => {
                ("Cannot tell why: ", "nothing in the source accounts for it.")
            }
            Evidence::None => (
                "Cannot tell why ",
                "from this input alone. Pass --source DIR, or open the saved plan.",
            ),
            Evidence::Inferred if has_hcl => {
                ("Inferred: ", "the source leaves a step open, or does not give the planned value.")
            }
            Evidence::Inferred => (
                "Inferred ",
                "from matching values and dependencies. --source DIR would confirm it.",
            ),
            Evidence::Plan | Evidence::Source => return None,
        };
        let reason = reason(self.plan.change(id))
            .filter(|_| self.causes.evidence(id) == Evidence::None)
            .map(|reason| reason + " ");
        Some(
            Line::new(Role::Plain, reason.unwrap_or_default())
                .with(Role::Warning, label)
                .with(Role::Plain, rest),
        )
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        self.causes.source().place(span)
    }

    fn sides(&self, id: ChangeId) -> Sides {
        let sides = self.plan.open(self.plan.change(id)).unwrap_or_default();
        match self.secrecy {
            Secrecy::Masked => sides,
            Secrecy::Revealed => {
                Sides { before: sides.before.revealed(), after: sides.after.revealed() }
            }
        }
    }

    /// A path as far as it may be shown.
    pub fn public(&self, id: ChangeId, path: &Path) -> Path {
        if path.0.len() > 1 { self.sides(id).public_path(path.steps()) } else { path.clone() }
    }

    /// An expression on one line. For an attribute with a secret in it, only a bare reference is
    /// shown, since any literal may be that secret.
    fn excerpt(&self, id: ChangeId, sides: &Sides, attribute: &Path, span: Span) -> Option<String> {
        let written = self.causes.source().text(span)?;
        let top = sides.at(attribute.0.get(..1).unwrap_or_default());
        let is_reference = written.starts_with(char::is_alphabetic)
            && written.contains('.')
            && written.chars().all(|c| c.is_alphanumeric() || "_-.[]*".contains(c));
        if !is_reference
            && (top.before.has_sensitive()
                || top.after.has_sensitive()
                || (self.secrecy == Secrecy::Masked && written.contains("sensitive(")))
        {
            return None;
        }
        let shown = if self.secrecy == Secrecy::Revealed || is_reference {
            written.to_owned()
        } else {
            self.plan.redact_for(self.plan.change(id), written)
        };
        let mut line = String::new();
        for word in shown.split_whitespace() {
            if line.len() + word.len() > LONGEST_EXCERPT {
                return Some(if line.is_empty() {
                    format!("{}…", &word[..word.floor_char_boundary(LONGEST_EXCERPT)])
                } else {
                    line + " …"
                });
            }
            line.extend([if line.is_empty() { "" } else { " " }, word]);
        }
        Some(line)
    }

    pub fn link_sentence(&self, link: &Link) -> Line {
        let (sides, from) = (self.sides(link.to), self.plan.change(link.from).address.local());
        let attribute = sides.public_path(link.attribute.steps()).to_string();
        let excerpt = self.excerpt(link.to, &sides, &link.attribute, link.span);
        let read = self.public(link.from, &link.from_attribute).to_string();
        let mut line = match (&excerpt, attribute.is_empty()) {
            (Some(written), false) => Line::new(Role::Code, format!("{attribute} = {written}")),
            _ => Line::new(Role::Code, &attribute),
        };
        let named = excerpt.clone().unwrap_or_else(|| from.to_owned());
        let rest = match link.kind {
            LinkKind::Value if link.from_attribute.is_empty() => format!(
                " changes because {from} {}",
                if self.plan.change(link.from).action.removes() {
                    "goes"
                } else if self.plan.change(link.from).action == Action::Create {
                    "is new"
                } else {
                    "changes"
                }
            ),
            LinkKind::Value => {
                let fate = if link.is_temporary {
                    " is only unknown for now"
                } else if link.is_unknown {
                    " gets a new value at apply"
                } else {
                    " gets a different value"
                };
                let is_evident =
                    excerpt.as_ref().is_some_and(|written| written.contains(&format!(".{read}")));
                if is_evident { fate.to_owned() } else { format!("{fate}, from {from}.{read}") }
            }
            LinkKind::Spread => format!(
                " is only unknown for now: a function such as try() or lookup() gives up on all of a value that holds the unknown {from}.{read}"
            ),
            LinkKind::Reference if attribute.is_empty() => {
                format!("It refers to {from}, so it is not read until that change is applied")
            }
            LinkKind::Reference => {
                format!(" refers to {from}, so the read waits until that change is applied")
            }
            LinkKind::Trigger => format!("Its replace_triggered_by lists {named}, which changes"),
            LinkKind::DependsOn => format!(
                "Its depends_on has {named}, so the read waits until that change is applied"
            ),
            LinkKind::ModuleDependsOn => format!(
                "Its module's depends_on has {named}, so the read waits until that change is applied"
            ),
            LinkKind::Condition => format!(
                "It has a condition and depends on {from}, so the read waits until that change is applied"
            ),
        };
        line.push(Role::Plain, rest);
        let hops: Vec<_> = link
            .via
            .iter()
            .map(|hop| hop.as_str())
            .filter(|name| !excerpt.as_ref().is_some_and(|written| written.contains(name)))
            .collect();
        line.with(
            Role::Dim,
            if hops.is_empty() {
                String::new()
            } else {
                format!(", through {}", hops.join(" → "))
            },
        )
        .with(Role::Plain, ".")
    }

    /// What changed in a root, and what kind of cause that is.
    pub fn root_sentence(&self, id: ChangeId, cause: &RootCause) -> Line {
        let (change, plain) = (self.plan.change(id), |text: &str| Line::new(Role::Plain, text));
        let sides = self.sides(id);
        let excerpt = cause
            .attributes
            .first()
            .and_then(|first| self.excerpt(id, &sides, first, cause.span))
            .filter(|written| {
                written.contains(['.', '(']) && !written.starts_with(['"', '{', '['])
                    || written.contains("${")
            });
        let excerpt =
            excerpt.filter(|written| !written.ends_with('…') && cause.attributes.len() == 1);
        let source = excerpt
            .map_or_else(Line::default, |written| plain(", set by ").with(Role::Code, written));
        let values = || self.values(&sides, &cause.attributes);
        match &cause.kind {
            RootKind::Edited => plain("The configuration changes ").then(values()).then(source).then(plain(".")),
            RootKind::Variable(name) => values().then(plain(" follows ")).with(Role::Code, name).then(plain(", or an edit to how it is used.")),
            RootKind::Lookup(name) => values().then(plain(" follows what ")).with(Role::Code, name).then(plain(" reads now, or an edit to how it is used.")),
            RootKind::File(name) => values().then(plain(&format!(" follows a file that {name}() reads, or an edit to the call."))),
            RootKind::WasUnset => values().then(plain(": the state has no value for it, as after an import or when an argument is added.")),
            RootKind::Shifted(from) => values().then(plain(&format!(" is what {} had: the indexes shifted.", self.plan.change(*from).address.key_text()))),
            RootKind::Impure(name) if name.is_empty() => values().then(plain(" is unknown though nothing upstream is: probably timestamp() or uuid().")),
            RootKind::Impure(name) => values().then(plain(" comes from ")).with(Role::Code, format!("{name}()")).then(plain(", which differs on every plan.")),
            RootKind::Provider if cause.attributes.is_empty() => plain("The provider asks for it; no argument that is set changes."),
            RootKind::Provider => values().then(plain(" is not set in this block: a default, or the provider, changes it.")),
            RootKind::Drift => {
                let drift = self.plan.drift_of(&change.address).and_then(|drift| self.plan.open(drift).ok()).unwrap_or_default();
                self.values(&drift, &cause.attributes).then(plain(" was changed outside Terraform."))
            }
            RootKind::DeletedOutside => plain("It was deleted outside Terraform, so it is created again."),
            RootKind::New => plain("It is new in the configuration."),
            RootKind::Deposed => plain("It is left over from a replacement that failed half-way."),
            RootKind::Moved => plain("A moved block gives it a new address."),
            RootKind::Imported => plain("An import block adopts it."),
            RootKind::Tainted | RootKind::Requested | RootKind::Check | RootKind::Removed => plain(&reason(change).unwrap_or_else(|| match change.action {
                Action::Forget => "A removed block takes it out of the state.".to_owned(),
                _ => "The plan gives no reason: it left the configuration, or this is a destroy plan.".to_owned(),
            })),
        }
    }

    /// `a 1 → 2, b "x" → "y"`, narrowed to what differs inside lists and documents.
    fn values(&self, sides: &Sides, attributes: &[Path]) -> Line {
        let mut line = Line::default();
        let mut paths: Vec<_> =
            attributes.iter().map(|path| sides.public_path(path.steps())).collect();
        paths.dedup();
        for (at, path) in paths.iter().take(MOST_VALUES).enumerate() {
            let part = sides.at(path.steps());
            let named = |value| Value::map([("".into(), value)]);
            let (found, _) = edits(
                &Node::root(
                    &Sides { before: named(part.before.clone()), after: named(part.after.clone()) },
                    &[],
                ),
                &Hidden::default(),
            );
            let (path, change) = match &found[..] {
                [only] => (
                    Path([path.steps(), &only.path.0[1..]].concat()),
                    super::review::edit_values(only),
                ),
                [] => (path.clone(), brief_change(&part.before, &part.after)),
                several => (
                    path.clone(),
                    Line::new(Role::Dim, format!("({})", count(several.len(), "edit"))),
                ),
            };
            line = line
                .with(Role::Plain, if at > 0 { ", " } else { "" })
                .with(Role::Code, path.to_string())
                .with(Role::Plain, " ")
                .then(change);
        }
        match paths.len() {
            0 => Line::new(Role::Plain, "A value"),
            all => line.with(
                Role::Dim,
                if all > MOST_VALUES {
                    format!(" and {} more", all - MOST_VALUES)
                } else {
                    String::new()
                },
            ),
        }
    }
}
