//! `whyplan check`: the changes that a rule denies, and the reasons not to vouch for a plan.

use std::io::{self, Write};

use serde::Serialize;

use super::json::{self, FORMAT_VERSION};
use super::{Scope, Sink, why};
use crate::analysis::Reviewed;
use crate::model::{ChangeRef, Format, Severity};
use crate::present::{Line, Role, count, problem};
use crate::query::{Matcher, Query, Words};

pub struct Verdict<'a> {
    /// Each with the first rule that it breaks.
    denied: Vec<(ChangeRef, &'a Query)>,
    doubts: Vec<String>,
}

impl<'a> Verdict<'a> {
    pub fn new(scope: &Scope<'_>, rules: &'a [Query], reviewed: &Reviewed) -> Verdict<'a> {
        let (analysis, inputs) = (scope.analysis, &scope.analysis.inputs);
        let matchers: Vec<_> = rules
            .iter()
            .map(|rule| (rule, Matcher::new(rule, analysis, reviewed, Words::Substring)))
            .collect();
        let denied = scope.changes.iter().filter_map(|at| {
            Some((*at, matchers.iter().find(|(_, matcher)| matcher.change(*at))?.0))
        });
        let mut doubts = Vec::from_iter(
            inputs.plans.is_empty().then(|| "The input is a state, not a plan.".to_owned()),
        );
        for plan in &inputs.plans {
            let lacks_values =
                plan.format == Format::Stream && rules.iter().any(Query::asks_for_values);
            let doubt = problem::doubt(plan).or(lacks_values
                .then_some("The -json stream has no values for attr: or value: to test."));
            doubts.extend(doubt.map(|doubt| format!("{}: {doubt}", plan.name)));
        }
        Verdict { denied: denied.collect(), doubts }
    }

    pub fn passes(&self) -> bool {
        self.denied.is_empty() && self.doubts.is_empty()
    }

    pub fn text(&self, out: &mut dyn Sink, scope: &Scope<'_>) -> io::Result<()> {
        for (at, rule) in &self.denied {
            why::chains(out, scope, *at)?;
            out.line(
                &Line::new(Role::Danger, "Denied by ").with(Role::Code, &rule.text).indented(2),
            )?;
        }
        for (unit, error) in
            scope.analysis.diagnostics().filter(|(_, found)| found.severity == Severity::Error)
        {
            out.section(&problem::title(scope.analysis, unit, error))?;
        }
        self.doubts.iter().try_for_each(|doubt| out.section(&Line::new(Role::Warning, doubt)))?;
        let all = count(scope.changes.len(), "change");
        out.section(&match (self.denied.len(), self.passes()) {
            (_, true) => Line::new(Role::Create, format!("Passed: no rule denies any of {all}.")),
            (0, _) => Line::new(Role::Danger, "Failed: cannot vouch for this plan."),
            (denied, _) => Line::new(Role::Danger, format!("Failed: {denied} of {all} denied.")),
        })
    }

    pub fn json(&self, out: &mut dyn Write, scope: &Scope<'_>) -> io::Result<()> {
        #[derive(Serialize)]
        struct Denied<'a> {
            #[serde(flatten)]
            entry: why::Entry<'a>,
            rule: &'a str,
        }
        #[derive(Serialize)]
        struct Document<'a> {
            format_version: &'static str,
            passed: bool,
            doubts: &'a [String],
            denied: Vec<Denied<'a>>,
        }
        let denied = self
            .denied
            .iter()
            .map(|(at, rule)| Denied { entry: why::Entry::of(scope, *at), rule: &rule.text })
            .collect();
        json::write(
            out,
            &Document {
                format_version: FORMAT_VERSION,
                passed: self.passes(),
                doubts: &self.doubts,
                denied,
            },
        )
    }
}
