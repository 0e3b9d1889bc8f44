//! Telling secrets by name, for inputs that lack the provider's own marks.

use std::sync::Arc;

use super::Value;

/// An attribute whose name holds one of these is a secret, unless it ends in a harmless word.
const SECRET_WORDS: [&str; 26] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "private_key",
    "privatekey",
    "api_key",
    "apikey",
    "access_key",
    "account_key",
    "auth_key",
    "client_key",
    "license_key",
    "master_key",
    "primary_key",
    "secondary_key",
    "shared_key",
    "signing_key",
    "instrumentation_key",
    "connection_string",
    "credential",
    "kube_config",
    "kubeconfig",
    "sensitive",
    "plaintext",
];

/// These name a secret or describe it, without being it.
const HARMLESS_ENDINGS: [&str; 16] = [
    "_id",
    "_ids",
    "_arn",
    "_arns",
    "_name",
    "_names",
    "_type",
    "_length",
    "_version",
    "_enabled",
    "_units",
    "_validity",
    "_ttl",
    "_policy",
    "_algorithm",
    "http_tokens",
];

/// Secrets with innocent names, by the start of the resource type.
const BY_TYPE: [(&str, &[&str]); 19] = [
    ("aws_ssm_parameter", &["value"]),
    ("aws_kms_", &["key_material_base64"]),
    ("aws_api_gateway_api_key", &["value"]),
    ("aws_appsync_api_key", &["key"]),
    ("azuread_application_password", &["value"]),
    ("azuread_service_principal_password", &["value"]),
    ("azurerm_key_vault_secret", &["value"]),
    ("azurerm_linux_virtual_machine", &["custom_data"]),
    ("azurerm_windows_virtual_machine", &["custom_data"]),
    ("gitlab_", &["value"]),
    ("github_actions_", &["encrypted_value"]),
    ("kubectl_manifest", &["yaml_body"]),
    ("kubernetes_secret", &["data", "binary_data"]),
    ("local_sensitive_file", &["content", "content_base64"]),
    ("random_bytes", &["base64", "hex"]),
    ("random_password", &["result", "bcrypt_hash"]),
    ("tfe_variable", &["value"]),
    ("vault_generic_secret", &["data", "data_json"]),
    ("vault_kv_secret", &["data", "data_json"]),
];

/// Whether an attribute or map key of this name probably holds a secret.
pub fn is_secret_name(resource_type: &str, name: &str) -> bool {
    let lower = name.to_ascii_lowercase().replace('-', "_");
    let by_word = SECRET_WORDS.iter().any(|word| lower.contains(word))
        && !HARMLESS_ENDINGS.iter().any(|ending| lower.ends_with(ending));
    by_word
        || BY_TYPE
            .iter()
            .any(|(start, names)| names.contains(&name) && resource_type.starts_with(start))
}

/// Marks what [`is_secret_name`] names, at any depth. Blanks and booleans hide nothing.
pub fn mark_by_name(value: &mut Value, resource_type: &str) {
    match value {
        Value::List(items) => {
            Arc::make_mut(items).iter_mut().for_each(|item| mark_by_name(item, ""))
        }
        Value::Map(entries) => {
            // Environment variables come as `{name = "DB_PASSWORD", value = "…"}`.
            let label = entries.iter().find(|(key, _)| key == "name" || key == "key");
            let labelled = label
                .and_then(|(_, label)| label.as_str())
                .is_some_and(|label| is_secret_name("", label));
            for (name, child) in Arc::make_mut(entries) {
                if child.is_blank() || matches!(child, Value::Bool(_) | Value::Unknown) {
                    continue;
                }
                if is_secret_name(resource_type, name)
                    || (labelled && resource_type.is_empty() && name == "value")
                {
                    child.mark();
                } else {
                    mark_by_name(child, "");
                }
            }
        }
        Value::String(text) => {
            let Some(mut document) = super::json::parse_document(text) else { return };
            mark_by_name(&mut document, "");
            if document.has_sensitive() {
                value.mark();
            }
        }
        _ => {}
    }
}
