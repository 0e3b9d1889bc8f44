//! What a plan's `configuration` says about a block: which arguments it sets, and in which region.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::model::{Address, Plan};

/// Empty for a plan that has no `configuration`.
#[derive(Debug, Default)]
pub struct Configuration {
    blocks: FxHashMap<String, Block>,
    module_calls: FxHashSet<String>,
    known: bool,
}

#[derive(Debug)]
pub struct Block {
    /// Sorted. Terraform leaves out `dynamic` blocks.
    pub arguments: Vec<String>,
    /// The region of its provider configuration, if that is a literal.
    pub region: Option<String>,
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
    expressions: BTreeMap<String, IgnoredAny>,
}

impl Configuration {
    pub fn of(plan: &Plan) -> Configuration {
        let parse = |bytes| serde_json::from_slice::<WireConfiguration>(bytes).ok();
        let Some(wire) = plan.configuration.as_deref().and_then(parse) else {
            return Configuration::default();
        };
        let mut configuration = Configuration { known: true, ..Configuration::default() };
        let mut pending = vec![(String::new(), wire.root_module)];
        while let Some((prefix, module)) = pending.pop() {
            for resource in module.resources {
                let provider = wire.provider_config.get(&resource.provider_config_key);
                let region = provider
                    .and_then(|provider| provider.pointer("/expressions/region/constant_value"))
                    .and_then(|region| Some(region.as_str()?.to_owned()));
                let block = Block { arguments: resource.expressions.into_keys().collect(), region };
                configuration.blocks.insert(format!("{prefix}{}", resource.address), block);
            }
            for (name, call) in module.module_calls {
                configuration.module_calls.insert(format!("{prefix}module.{name}"));
                pending.push((format!("{prefix}module.{name}."), call.module));
            }
        }
        configuration
    }

    pub fn block(&self, address: &Address) -> Option<&Block> {
        self.blocks.get(&address.block())
    }

    /// Whether a module call, written with no keys, is declared. None if that cannot be told.
    pub fn declares_call(&self, call: &str) -> Option<bool> {
        self.known.then(|| self.module_calls.contains(call))
    }
}

impl Block {
    pub fn sets(&self, argument: &str) -> bool {
        self.arguments.binary_search_by(|name| name.as_str().cmp(argument)).is_ok()
    }
}
