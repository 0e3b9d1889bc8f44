//! `whyplan why`: root causes, with the changes that follow from them.

use std::io::{self, Write};

use serde::Serialize;

use super::json::{self, Each, FORMAT_VERSION, Subject};
use super::{Scope, Sink, summary};
use crate::cause::{Evidence, LinkKind, MOST_LISTED};
use crate::model::ChangeRef;
use crate::present::change::{entry, heading};
use crate::present::why::Narrator;
use crate::present::{Line, Role, cause, count};

/// Of one cause in many instances, this many are spelled out.
const MOST_INSTANCES: usize = 3;

pub fn text(out: &mut dyn Sink, scope: &Scope<'_>) -> io::Result<()> {
    let analysis = scope.analysis;
    if scope.changes.is_empty() {
        out.line(&Line::new(
            Role::Plain,
            if scope.is_filtered {
                "No change matches the filter."
            } else {
                "No changes to explain."
            },
        ))?;
    } else if scope.is_filtered {
        scope.changes.iter().try_for_each(|at| chains(out, scope, *at))?;
    } else {
        by_cause(out, scope)?;
        let untold = scope
            .changes
            .iter()
            .filter(|at| analysis.causes(at.unit).evidence(at.change) == Evidence::None);
        for at in untold {
            out.section(&entry(analysis.plan(at.unit), analysis.inputs.change(*at)))?;
            out.lines(
                &mut Narrator::new(analysis, at.unit)
                    .caveat(at.change)
                    .into_iter()
                    .map(|line| line.indented(4)),
            )?;
        }
    }
    summary::doubts(scope).try_for_each(|line| out.section(&line))
}

/// One change with its chains.
pub fn chains(out: &mut dyn Sink, scope: &Scope<'_>, at: ChangeRef) -> io::Result<()> {
    let unit = scope.analysis.inputs.unit_name(at.unit).map(|unit| format!("  in {unit}"));
    out.section(
        &heading(scope.analysis.inputs.change(at)).with(Role::Place, unit.unwrap_or_default()),
    )?;
    out.lines(
        &mut Narrator::new(scope.analysis, at.unit)
            .full_rows(at.change)
            .into_iter()
            .map(|row| row.line.indented(2)),
    )
}

fn by_cause(out: &mut dyn Sink, scope: &Scope<'_>) -> io::Result<()> {
    let analysis = scope.analysis;
    let overview = cause::overview(analysis);
    if !overview.spans.is_empty() {
        out.section(&overview.with(Role::Plain, "."))?;
    }
    for (unit, group) in analysis.groups() {
        let (narrator, toll) = (Narrator::new(analysis, *unit), cause::toll(group));
        out.section(
            &cause::title(analysis, *unit, group)
                .with(Role::Plain, if toll.spans.is_empty() { "" } else { ": " })
                .then(toll),
        )?;
        let tree = group.tree(analysis.causes(*unit));
        let end = tree
            .iter()
            .enumerate()
            .filter(|(_, branch)| branch.depth == 0)
            .nth(MOST_INSTANCES)
            .map_or(tree.len(), |(at, _)| at);
        out.lines(
            &mut tree[..end]
                .iter()
                .flat_map(|branch| narrator.branch(*branch))
                .map(|row| row.line.indented(2)),
        )?;
        if end < tree.len() {
            let rest = count(group.roots.len() - MOST_INSTANCES, "more instance");
            out.line(
                &Line::new(
                    Role::Dim,
                    format!("… and {rest}. --filter ADDRESS spells out any change."),
                )
                .indented(2),
            )?;
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct Document<C> {
    format_version: &'static str,
    causes: C,
}

#[derive(Serialize)]
pub struct Entry<'a> {
    #[serde(flatten)]
    subject: Subject<'a>,
    roots: Vec<&'a str>,
    roots_total: usize,
    evidence: Evidence,
    avoidable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    root_cause: Option<RootCause>,
    links: Vec<Link<'a>>,
    links_total: usize,
}

#[derive(Serialize)]
struct RootCause {
    kind: &'static str,
    attributes: Vec<String>,
    file: Option<String>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Link<'a> {
    from: &'a str,
    from_attribute: Option<String>,
    attribute: Option<String>,
    via: Vec<String>,
    file: Option<String>,
    line: Option<u32>,
    kind: LinkKind,
    unknown: bool,
}

pub fn json(out: &mut dyn Write, scope: &Scope<'_>) -> io::Result<()> {
    json::write(
        out,
        &Document {
            format_version: FORMAT_VERSION,
            causes: Each(|| scope.changes.iter().map(|at| Entry::of(scope, *at))),
        },
    )
}

impl<'a> Entry<'a> {
    pub fn of(scope: &Scope<'a>, at: ChangeRef) -> Entry<'a> {
        let (analysis, id) = (scope.analysis, at.change);
        let (plan, causes, narrator) =
            (analysis.plan(at.unit), analysis.causes(at.unit), Narrator::new(analysis, at.unit));
        let place =
            |span| narrator.place(span).map(|place| (place.file.to_string(), place.line)).unzip();
        let path =
            |id, path| Some(narrator.public(id, path).to_string()).filter(|path| !path.is_empty());
        let found = causes.links(id);
        let links = found.iter().map(|link| {
            let (file, line) = place(link.span);
            Link {
                from: plan.change(link.from).address.as_str(),
                from_attribute: path(link.from, &link.from_attribute),
                attribute: path(id, &link.attribute),
                via: link.via.iter().map(ToString::to_string).collect(),
                file,
                line,
                kind: link.kind,
                unknown: link.is_unknown,
            }
        });
        let root_cause = causes.root_cause(id).map(|cause| {
            let (file, line) = place(cause.span);
            RootCause {
                kind: cause.kind.name(),
                attributes: cause
                    .attributes
                    .iter()
                    .filter_map(|attribute| path(id, attribute))
                    .collect(),
                file,
                line,
            }
        });
        Entry {
            subject: Subject::of(&analysis.inputs, at),
            roots: causes
                .roots(id)
                .take(MOST_LISTED)
                .map(|root| plan.change(root).address.as_str())
                .collect(),
            roots_total: causes.root_count(id),
            evidence: causes.evidence(id),
            avoidable: causes.is_avoidable(id),
            root_cause,
            links: links.collect(),
            links_total: causes.link_count(id),
        }
    }
}
