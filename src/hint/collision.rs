//! Instances of one plan that ask for the same real object.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::model::{Change, ChangeId, Plan, Value};

/// The attributes that name an object, best first.
const NAMES: [&str; 7] = [
    "name",
    "bucket",
    "function_name",
    "identifier",
    "cluster_identifier",
    "key_name",
    "account_id",
];
/// Objects of one name are still different objects if they differ in one of these.
const SCOPES: [&str; 12] = [
    "region",
    "location",
    "zone",
    "project",
    "namespace",
    "type",
    "role",
    "user",
    "group",
    "repository",
    "key",
    "database",
];
const SCOPE_ENDINGS: [&str; 4] = ["_id", "_name", "_arn", "_identifier"];
/// Of two objects with no name, these may differ though they are the same object.
const REMARKS: [&str; 4] = ["description", "tags", "tags_all", "id"];
/// So many namesakes in different scopes are compared, and no more.
const MOST_NAMESAKES: usize = 1000;

pub struct Collisions(FxHashMap<(SmolStr, Value), Vec<(ChangeId, Value)>>);

impl Collisions {
    pub fn of(plan: &Plan) -> Collisions {
        let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, change) in plan.entries() {
            if let Some((key, object)) = identify(change) {
                groups.entry(key).or_default().push((id, object));
            }
        }
        Collisions(groups)
    }

    /// Another instance that has or wants the object of this one.
    pub fn rival<'a>(&self, plan: &'a Plan, change: &Change) -> Option<&'a Change> {
        let (key, object) = identify(change)?;
        let namesakes = self.0.get(&key)?.iter().take(MOST_NAMESAKES);
        let mut rivals = namesakes
            .filter(|(_, other)| share_scope(&object, other))
            .map(|(id, _)| plan.change(*id));
        rivals.find(|other| {
            other.address != change.address && other.address.mode() == change.address.mode()
        })
    }
}

/// The type with the object's name or, if it has none, with all its known arguments; and the object.
fn identify(change: &Change) -> Option<((SmolStr, Value), Value)> {
    let sides = change.values.decode().ok()?;
    let object = if change.action.removes() { sides.before } else { sides.after };
    let is_shown =
        |value: &Value| !value.any(&|part| matches!(part, Value::Unknown | Value::Omitted(_)));
    let metadata = object.get("metadata").and_then(|blocks| blocks.items().first());
    let object = metadata.filter(|block| block.get("name").is_some()).unwrap_or(&object).clone();
    let name =
        match NAMES.iter().find_map(|name| object.get(name).filter(|value| !value.is_blank())) {
            Some(name) => Some(name.clone()).filter(is_shown)?,
            None => {
                let telling = |(name, value): &&(SmolStr, Value)| {
                    is_shown(value) && !value.is_blank() && !REMARKS.contains(&name.as_str())
                };
                Some(Value::map(object.entries().iter().filter(telling).cloned()))
                    .filter(|all| all.entries().len() > 1)?
            }
        };
    Some(((change.address.resource_type().into(), name), object))
}

fn share_scope(a: &Value, b: &Value) -> bool {
    a.paired_entries(b).all(|(name, a, b)| {
        let is_scope = SCOPES.contains(&name.as_str())
            || SCOPE_ENDINGS.iter().any(|ending| name.ends_with(ending));
        match (a.and_then(Value::scalar_text), b.and_then(Value::scalar_text)) {
            (Some(a), Some(b)) => !is_scope || a == b,
            _ => true,
        }
    })
}
