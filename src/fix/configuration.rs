//! What the configuration says about a block: which arguments it sets, and in which region.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::model::{Address, Plan};
use crate::source::{Resource, Source};

pub struct Configuration<'a> {
    source: Option<&'a Source>,
    /// By block, the region of its provider configuration, where that is a literal.
    regions: FxHashMap<String, String>,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    resource: &'a Resource,
    pub region: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireConfiguration {
    provider_config: FxHashMap<String, serde_json::Value>,
    root_module: WireModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireModule {
    resources: Vec<WireResource>,
    module_calls: BTreeMap<String, WireCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireCall {
    module: WireModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireResource {
    address: String,
    provider_config_key: String,
}

impl<'a> Configuration<'a> {
    pub fn new(plan: &Plan, source: Option<&'a Source>) -> Configuration<'a> {
        let source = source.filter(|source| !source.modules.is_empty());
        Configuration { source, regions: regions(plan).unwrap_or_default() }
    }

    pub fn block(&self, address: &Address) -> Option<Block<'_>> {
        let resource = self.source?.resource(address)?;
        let region =
            (!self.regions.is_empty()).then(|| self.regions.get(&address.block())).flatten();
        Some(Block { resource, region: region.map(String::as_str) })
    }

    /// Whether the block of an instance is declared. None if that cannot be told.
    pub fn declares(&self, address: &Address) -> Option<bool> {
        Some(self.source?.resource(address).is_some())
    }

    /// Likewise for the call of a module instance.
    pub fn declares_call(&self, module: &str) -> Option<bool> {
        Some(self.source?.find_module(module).is_some())
    }
}

impl Block<'_> {
    pub fn sets(&self, argument: &str) -> bool {
        self.resource.body.get(argument).is_some()
    }
}

fn regions(plan: &Plan) -> Option<FxHashMap<String, String>> {
    let wire: WireConfiguration = serde_json::from_slice(plan.configuration.as_deref()?).ok()?;
    let mut regions = FxHashMap::default();
    let mut pending = vec![(String::new(), wire.root_module)];
    while let Some((prefix, module)) = pending.pop() {
        regions.extend(module.resources.iter().filter_map(|resource| {
            let provider = wire.provider_config.get(&resource.provider_config_key)?;
            let region = provider.pointer("/expressions/region/constant_value")?.as_str()?;
            Some((format!("{prefix}{}", resource.address), region.to_owned()))
        }));
        let calls = module.module_calls.into_iter();
        pending.extend(calls.map(|(name, call)| (format!("{prefix}module.{name}."), call.module)));
    }
    Some(regions)
}
