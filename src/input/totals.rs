//! Checking the changes found in a log against the totals that the log itself states.

use crate::model::{Action, Counts, Diagnostic, Plan, ReplaceOrder};

/// Marks the plan as incomplete, and says why.
pub fn distrust(plan: &mut Plan, summary: &str, detail: impl Into<String>) {
    plan.incomplete = true;
    plan.diagnostics.push(Diagnostic::warning(summary, detail));
}

pub fn check(plan: &mut Plan, stated: Counts) {
    let found = plan.counts();
    // Terraform counts the create of a "create, then forget" only from 1.16.
    let keeps_old = Action::Replace(ReplaceOrder::CreateThenForget);
    let uncounted = plan.changes.iter().filter(|change| change.action == keeps_old).count();
    let agree = (found.import, found.change, found.destroy)
        == (stated.import, stated.change, stated.destroy)
        && (found.add == stated.add || found.add.saturating_sub(uncounted) == stated.add)
        && found.forget >= stated.forget;
    if !agree {
        let detail = format!(
            "The log says: {}.\nIts changes come to: {}.\nIt was probably shortened or edited. Open the whole log, or the saved plan.",
            spell(stated),
            spell(Counts { forget: found.forget.min(stated.forget), ..found }),
        );
        distrust(plan, "The log is incomplete: its changes do not match its own totals", detail);
    }
}

fn spell(Counts { import, add, change, destroy, forget }: Counts) -> String {
    let import = if import > 0 { format!("{import} to import, ") } else { String::new() };
    let forget = if forget > 0 { format!(", {forget} to forget") } else { String::new() };
    format!("{import}{add} to add, {change} to change, {destroy} to destroy{forget}")
}
