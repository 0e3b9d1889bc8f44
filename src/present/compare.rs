//! What differs between two plans, in words.

use super::change::{Kind, name};
use super::{Line, Role, number};
use crate::model::Inputs;
use crate::review::{Difference, Outcome};

const MOST_ATTRIBUTES: usize = 5;

pub fn heading(outcome: Outcome) -> Line {
    match outcome {
        Outcome::Gone => Line::new(Role::Create, "Went away"),
        Outcome::Appeared => Line::new(Role::Warning, "Appeared"),
        Outcome::Differs => Line::new(Role::Update, "Differ"),
    }
}

/// `5 went away, 0 appeared, 1 differs`.
pub fn totals(differences: &[Difference]) -> String {
    let [gone, appeared, differ] = [Outcome::Gone, Outcome::Appeared, Outcome::Differs]
        .map(|outcome| differences.iter().filter(|found| found.outcome == outcome).count());
    match differences {
        [] => "The changes are the same.".to_owned(),
        _ => format!(
            "{} went away, {} appeared, {} {}.",
            number(gone),
            number(appeared),
            number(differ),
            if differ == 1 { "differs" } else { "differ" }
        ),
    }
}

pub fn entry(old: &Inputs, new: &Inputs, difference: &Difference) -> Line {
    let (was, is) =
        (difference.old.map(|at| old.change(at)), difference.new.map(|at| new.change(at)));
    let Some(change) = is.or(was) else { return Line::default() };
    let unit = difference
        .new
        .map_or_else(|| old.unit_name(difference.old?.unit), |at| new.unit_name(at.unit));
    let line = Kind::of(change)
        .sign()
        .with(Role::Place, unit.map(|unit| format!("{unit}: ")).unwrap_or_default())
        .then(name(change, Role::Plain));
    let what = match (was.map(Kind::of), is.map(Kind::of)) {
        (Some(was), Some(is)) if was != is => format!("{} → {}", was.word(), is.word()),
        (Some(_), Some(_)) if difference.attributes.is_empty() => "for another reason".to_owned(),
        (Some(_), Some(_)) => {
            let names = difference.attributes.iter().take(MOST_ATTRIBUTES).map(ToString::to_string);
            names
                .chain((difference.attributes.len() > MOST_ATTRIBUTES).then(|| "…".to_owned()))
                .collect::<Vec<_>>()
                .join(", ")
        }
        _ => Kind::of(change).word().to_owned(),
    };
    line.with(Role::Dim, format!("  {what}"))
}
