//! What addresses alone suggest, where values leave several candidates.

use super::mask::hash;
use crate::model::{Address, Key, module_steps};

/// Ways for an old and a new address to be alike, the most telling first.
pub const MEASURES: [fn(&Address) -> Option<u64>; 7] = [
    |address| Some(hash(&address.as_str())),
    |address| Some(hash(&(address.name(), keys(address), module_name(address)))),
    |address| Some(hash(&(address.name(), keys(address)))),
    |address| Some(hash(&(address.module(), address.name()))),
    |address| Some(hash(&address.local())),
    |address| Some(keys(address)).filter(|keys| !keys.is_empty()).map(|keys| hash(&keys)),
    |address| Some(hash(&address.name())),
];

/// The places that a child and its parent usually share, the narrowest first.
pub fn neighbourhoods(address: &Address) -> impl Iterator<Item = u64> + use<> {
    let keys = Some(keys(address)).filter(|keys| !keys.is_empty());
    let own = [hash(&(address.module(), address.key_text())), hash(&address.module())];
    own.into_iter().chain(keys.map(|keys| hash(&keys)))
}

/// Every key on the way to an instance.
pub fn keys(address: &Address) -> Vec<Key> {
    let keys = module_steps(address.module()).map(|step| step.key).chain([address.key()]);
    keys.filter(|key| *key != Key::None).collect()
}

fn module_name(address: &Address) -> Option<&str> {
    module_steps(address.module()).last().map(|step| step.name)
}
