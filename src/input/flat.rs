//! The flat attributes of Terraform 0.11 and earlier, as nested values.
//!
//! `tags.% = 1`, `tags.a.b = x`, `ports.# = 1`, `ports.0.from = 80` become
//! `{tags = {"a.b" = x}, ports = [{from = 80}]}`. The elements of a set are keyed by a hash.

use std::collections::BTreeMap;

use crate::model::{Omitted, Value, limits};

/// A larger number is taken for the hash of a set element, not for a position in a list.
const LARGEST_INDEX: u64 = 200;

type Entry<'a> = (&'a str, Value);

pub fn expand(entries: Vec<Entry<'_>>) -> Value {
    object(entries, 0)
}

/// Whether a part of a key is a list index or a set hash, which starts with `~` while unknown.
pub fn position(part: &str) -> Option<u64> {
    part.trim_start_matches(['~', '-']).parse().ok()
}

/// The entries by the first part of their key, each with the rest of it.
fn group(entries: Vec<Entry<'_>>) -> BTreeMap<&str, Vec<Entry<'_>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (key, value) in entries {
        let (first, rest) = key.split_once('.').unwrap_or((key, ""));
        groups.entry(first).or_default().push((rest, value));
    }
    groups
}

fn object(entries: Vec<Entry<'_>>, depth: usize) -> Value {
    let groups = group(entries).into_iter();
    Value::map(groups.map(|(name, inner)| (name.into(), attribute(inner, depth + 1))))
}

fn attribute(mut entries: Vec<Entry<'_>>, depth: usize) -> Value {
    if let [("", value)] = &mut entries[..] {
        return std::mem::take(value);
    }
    let size = entries.iter().position(|(key, _)| matches!(*key, "#" | "%"));
    let (marker, size) = size.map(|at| entries.swap_remove(at)).unwrap_or_default();
    if size == Value::Unknown || size.is_sensitive() {
        return size;
    }
    let is_list = marker != "%"
        && depth < limits::VALUE_DEPTH / 2
        && entries.iter().all(|(key, _)| key.split('.').next().and_then(position).is_some());
    if !is_list {
        return Value::map(entries.into_iter().map(|(key, value)| (key.into(), value)));
    }
    let mut elements: Vec<_> = group(entries).into_iter().collect();
    elements.sort_by_key(|(key, _)| position(key));
    let mut items = Vec::new();
    for (key, inner) in elements {
        // A text plan leaves out the elements that stay the same.
        if let Some(index) = position(key).filter(|index| *index <= LARGEST_INDEX) {
            items.resize(items.len().max(index as usize), Value::Omitted(Omitted::Unchanged));
        }
        let is_block = !inner.iter().any(|(key, _)| matches!(*key, "" | "#" | "%"));
        items.push(if is_block { object(inner, depth + 1) } else { attribute(inner, depth + 1) });
    }
    Value::list(items)
}
