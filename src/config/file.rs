//! Reading `config.toml`. A mistake gets its line and the nearest valid name.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{COMMANDS, Config, Key, Shell, Theme, Tool, nearest};
use crate::model::Path;

const SETTINGS: [&str; 8] =
    ["version", "shell", "tool", "theme", "ascii", "mouse", "hidden_attributes", "keys"];
const SHELLS: [(&str, Shell); 4] = [
    ("posix", Shell::Posix),
    ("fish", Shell::Fish),
    ("powershell", Shell::PowerShell),
    ("cmd", Shell::Cmd),
];
const TOOLS: [(&str, Tool); 3] =
    [("terraform", Tool::Terraform), ("tofu", Tool::Tofu), ("terragrunt", Tool::Terragrunt)];
const THEMES: [(&str, Theme); 4] = [
    ("terminal", Theme::Terminal),
    ("dark", Theme::Dark),
    ("light", Theme::Light),
    ("mono", Theme::Mono),
];

#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {message}", .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ConfigError {
    file: String,
    line: Option<usize>,
    message: String,
}

type Mistake = (Range<usize>, String);
type Setting<'a> = Spanned<DeValue<'a>>;

pub fn read(path: &std::path::Path) -> Result<Config, ConfigError> {
    let fail = |line, message| ConfigError { file: path.display().to_string(), line, message };
    let text = std::fs::read_to_string(path).map_err(|error| {
        fail(None, format!("cannot be read: {error}.\nCheck the path, and that it is UTF-8."))
    })?;
    let text = text.trim_start_matches('\u{feff}');
    parse(text).map_err(|(span, message)| {
        fail(Some(text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1), message)
    })
}

fn parse(text: &str) -> Result<Config, Mistake> {
    let table = DeTable::parse(text).map_err(|error| {
        (error.span().unwrap_or_default(), format!("is not valid TOML: {}.", error.message()))
    })?;
    let mut config = Config::default();
    for (name, value) in table.get_ref() {
        match &**name.get_ref() {
            "version"
                if value.get_ref().as_integer().is_some_and(|version| version.as_str() == "1") => {}
            "version" => {
                return Err((
                    value.span(),
                    "this whyplan reads version 1 only. Update whyplan.".to_owned(),
                ));
            }
            "shell" => config.shell = Some(choice(value, &SHELLS)?),
            "tool" => config.tool = Some(choice(value, &TOOLS)?),
            "theme" => config.theme = choice(value, &THEMES)?,
            "ascii" => config.ascii = Some(flag(value)?),
            "mouse" => config.no_mouse = !flag(value)?,
            "hidden_attributes" => {
                let path = |(span, text)| {
                    Path::parse(text).ok_or_else(|| {
                        (
                            span,
                            format!(
                                "`{text}` is no attribute. Write one as `tags` or `tags.Owner`."
                            ),
                        )
                    })
                };
                config.hidden = strings(value)?.into_iter().map(path).collect::<Result<_, _>>()?;
            }
            "keys" => bind(&mut config, value)?,
            other => {
                return Err((
                    name.span(),
                    format!("unknown setting `{other}`. {}", nearest(other, SETTINGS)),
                ));
            }
        }
    }
    Ok(config)
}

fn bind(config: &mut Config, keys: &Setting<'_>) -> Result<(), Mistake> {
    let table = keys.get_ref().as_table().ok_or_else(|| {
        (keys.span(), "write `[keys]`, then lines such as `copy = \"c\"`.".to_owned())
    })?;
    let mut taken = Vec::new();
    for (name, value) in table {
        let Some(entry) = COMMANDS.iter().find(|entry| entry.name == name.get_ref()) else {
            return Err((
                name.span(),
                format!(
                    "unknown command `{name}`. {}",
                    nearest(name.get_ref(), COMMANDS.iter().map(|entry| entry.name))
                ),
            ));
        };
        let first = taken.len();
        for (span, text) in strings(value)? {
            match Key::parse(text) {
                Some(key) if taken.contains(&key) => {
                    return Err((
                        span,
                        format!("`{text}` is bound twice. Give one of the commands another key."),
                    ));
                }
                Some(key) => taken.push(key),
                None => {
                    return Err((
                        span,
                        format!(
                            "unknown key `{text}`. {} Modifiers are written as `ctrl-x` and `alt-x`.",
                            nearest(text, Key::names())
                        ),
                    ));
                }
            }
        }
        config.keymap.bind(entry.command, &taken[first..]);
    }
    Ok(())
}

fn choice<T: Copy>(value: &Setting<'_>, choices: &[(&str, T)]) -> Result<T, Mistake> {
    let (text, names) =
        (value.get_ref().as_str().unwrap_or_default(), choices.iter().map(|(name, _)| *name));
    let found = choices.iter().find(|(name, _)| *name == text).map(|(_, choice)| *choice);
    found.ok_or_else(|| {
        (
            value.span(),
            format!(
                "`{text}` is not one of {}. {}",
                names.clone().collect::<Vec<_>>().join(", "),
                nearest(text, names)
            ),
        )
    })
}

fn flag(value: &Setting<'_>) -> Result<bool, Mistake> {
    value
        .get_ref()
        .as_bool()
        .ok_or_else(|| (value.span(), "write `true` or `false`, without quotes.".to_owned()))
}

/// A string, or each of an array of them.
fn strings<'a>(value: &'a Setting<'_>) -> Result<Vec<(Range<usize>, &'a str)>, Mistake> {
    let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| &array[..]);
    items
        .iter()
        .map(|item| {
            item.get_ref()
                .as_str()
                .map(|text| (item.span(), text))
                .ok_or_else(|| (item.span(), "write a string in quotes.".to_owned()))
        })
        .collect()
}
