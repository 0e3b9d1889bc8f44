//! Operators and functions on wholly known values. `None` means that we cannot say.
//!
//! These matter where their result picks an element, a key or a branch, and for checking an
//! expression against the plan's old and new values.

mod documents;
mod format;
mod network;
mod patterns;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::Digest;
use smol_str::format_smolstr;

use super::{LONGEST_TEXT, Shape, Traced};
use crate::model::{Value, json};
use crate::source::Operator;

pub fn operate(operator: Operator, operands: &[Traced]) -> Option<Shape> {
    let (a, b) = (operands.first()?, operands.last()?);
    let compare =
        |test: fn(&f64, &f64) -> bool| Some(Shape::Bool(test(&a.number()?, &b.number()?)));
    let compute = |work: fn(f64, f64) -> f64| {
        Some(work(a.number()?, b.number()?)).filter(|result| result.is_finite()).map(Shape::Number)
    };
    let is_equal = || match (&a.shape, &b.shape) {
        (Shape::Number(_), Shape::Number(_)) => Some(a.number()? == b.number()?),
        _ => Some(a.plain()? == b.plain()?),
    };
    match operator {
        Operator::Not => Some(Shape::Bool(!a.flag()?)),
        Operator::And => Some(Shape::Bool(a.flag()? & b.flag()?)),
        Operator::Or => Some(Shape::Bool(a.flag()? | b.flag()?)),
        Operator::Equal => Some(Shape::Bool(is_equal()?)),
        Operator::NotEqual => Some(Shape::Bool(!is_equal()?)),
        Operator::Less => compare(f64::lt),
        Operator::LessOrEqual => compare(f64::le),
        Operator::Greater => compare(f64::gt),
        Operator::GreaterOrEqual => compare(f64::ge),
        Operator::Negate => compute(|a, _| 0.0 - a),
        Operator::Add => compute(|a, b| a + b),
        Operator::Subtract => compute(|a, b| a - b),
        Operator::Multiply => compute(|a, b| a * b),
        Operator::Divide => compute(|a, b| a / b),
        Operator::Remainder => compute(|a, b| a % b),
    }
}

pub fn apply(name: &str, arguments: &[Value]) -> Option<Value> {
    let result = on_numbers(name, arguments)
        .or_else(|| on_text(name, arguments))
        .or_else(|| on_values(name, arguments))?;
    result.as_str().is_none_or(|text| text.len() <= LONGEST_TEXT).then_some(result)
}

/// Whether Terraform refuses the call, which is what `try(jsondecode(x), x)` and `can(regex(…))` ask.
pub fn fails(name: &str, arguments: &[Traced]) -> bool {
    const ON_TEXT: [&str; 10] = [
        "jsondecode",
        "yamldecode",
        "base64decode",
        "lower",
        "upper",
        "trimspace",
        "replace",
        "substr",
        "split",
        "regex",
    ];
    let Some(first) = arguments.first().filter(|first| !first.veiled) else { return false };
    let is_keyed = first.collection().map_or(first.is_container(), |inner| inner.is_keyed());
    let text = first.text();
    match (name, text.as_deref()) {
        _ if ON_TEXT.contains(&name)
            && arguments.iter().any(|any| any.is_null() || any.is_container()) =>
        {
            true
        }
        ("length" | "contains", _) => first.is_null(),
        ("tostring" | "tonumber" | "tobool", None) => first.is_container(),
        ("tonumber", Some(_)) => first.number().is_none(),
        ("tobool", Some(_)) => first.flag().is_none(),
        ("tolist" | "toset", _) => text.is_some() || is_keyed,
        ("tomap" | "keys" | "values" | "lookup", _) => {
            text.is_some() || (first.is_container() && !is_keyed)
        }
        ("jsondecode", Some(text)) => json::parse(text).is_err(),
        ("regex", Some(written)) => arguments.get(1).and_then(Traced::text).is_some_and(|text| {
            patterns::with_pattern(written, |pattern| pattern.is_match(&text)) == Some(false)
        }),
        _ => false,
    }
}

fn number(value: &Value) -> Option<f64> {
    value.scalar_text()?.parse().ok()
}

fn hex(bytes: &[u8]) -> Value {
    Value::string(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn from_number(number: f64) -> Value {
    Value::Number(format_smolstr!("{number}"))
}

fn on_numbers(name: &str, arguments: &[Value]) -> Option<Value> {
    let listed = if name == "sum" { arguments.first()?.items() } else { arguments };
    let numbers = listed.iter().map(number).collect::<Option<Vec<_>>>()?;
    let range = |start: f64, end: f64, step: f64| {
        let values = (0..1025).map(|at| start + f64::from(at) * step);
        Some(Value::list(values.take_while(|value| (end - value) * step > 0.0).map(from_number)))
    };
    Some(from_number(match (name, &numbers[..]) {
        ("tonumber", [x]) => *x,
        ("abs", [x]) => x.abs(),
        ("ceil", [x]) => x.ceil(),
        ("floor", [x]) => x.floor(),
        ("signum", [x]) => {
            if *x == 0.0 {
                0.0
            } else {
                x.signum()
            }
        }
        ("pow", [x, power]) => x.powf(*power),
        ("min", _) => numbers.into_iter().reduce(f64::min)?,
        ("max", _) => numbers.into_iter().reduce(f64::max)?,
        ("sum", _) => numbers.into_iter().sum(),
        ("range", [end]) => return range(0.0, *end, 1f64.copysign(*end)),
        ("range", [start, end]) => return range(*start, *end, 1f64.copysign(end - start)),
        ("range", [start, end, step]) => return range(*start, *end, *step),
        _ => return None,
    }))
}

fn on_text(name: &str, arguments: &[Value]) -> Option<Value> {
    let texts = arguments.iter().map(Value::scalar_text).collect::<Option<Vec<_>>>()?;
    Some(match (name, &texts[..]) {
        ("tostring", [text]) => Value::string(*text),
        ("tobool", [text]) => Value::Bool(text.parse().ok()?),
        ("length", [text]) => from_number(text.chars().count() as f64),
        ("lower", [text]) => Value::string(text.to_lowercase()),
        ("upper", [text]) => Value::string(text.to_uppercase()),
        ("trimspace", [text]) => Value::string(text.trim()),
        ("chomp", [text]) => Value::string(text.trim_end_matches(['\r', '\n'])),
        ("trim", [text, cut]) => Value::string(text.trim_matches(|c| cut.contains(c))),
        ("trimprefix", [text, prefix]) => Value::string(text.strip_prefix(prefix).unwrap_or(text)),
        ("trimsuffix", [text, suffix]) => Value::string(text.strip_suffix(suffix).unwrap_or(text)),
        ("startswith", [text, prefix]) => Value::Bool(text.starts_with(prefix)),
        ("endswith", [text, suffix]) => Value::Bool(text.ends_with(suffix)),
        ("strcontains", [text, part]) => Value::Bool(text.contains(part)),
        ("split", [separator, text]) if !separator.is_empty() => {
            Value::list(text.split(separator).map(Value::string))
        }
        ("replace", [text, from, to])
            if text.len().saturating_mul(to.len()) <= 64 * LONGEST_TEXT =>
        {
            match from.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
                Some(written) => patterns::with_pattern(written, |pattern| {
                    Value::string(pattern.replace_all(text, *to))
                })?,
                None => Value::string(text.replace(from, to)),
            }
        }
        ("substr", [text, start, length]) => {
            let (start, length): (i64, i64) = (start.parse().ok()?, length.parse().ok()?);
            let start =
                if start < 0 { (text.chars().count() as i64 + start).max(0) } else { start };
            Value::string(
                text.chars()
                    .skip(start as usize)
                    .take(usize::try_from(length).unwrap_or(usize::MAX))
                    .collect::<String>(),
            )
        }
        ("md5", [text]) => hex(&md5::Md5::digest(text)),
        ("sha1", [text]) => hex(&sha1::Sha1::digest(text)),
        ("sha256", [text]) => hex(&sha2::Sha256::digest(text)),
        ("sha512", [text]) => hex(&sha2::Sha512::digest(text)),
        ("base64sha256", [text]) => Value::string(STANDARD.encode(sha2::Sha256::digest(text))),
        ("base64encode", [text]) => Value::string(STANDARD.encode(text)),
        ("base64decode", [text]) => {
            Value::string(String::from_utf8(STANDARD.decode(text).ok()?).ok()?)
        }
        ("jsondecode", [text]) => json::parse(text).ok()?,
        ("yamldecode", [text]) => documents::decode_yaml(text)?,
        ("csvdecode", [text]) => documents::decode_csv(text)?,
        ("title", [text]) => Value::string(title(text)),
        ("strrev", [text]) if text.is_ascii() => {
            Value::string(text.chars().rev().collect::<String>())
        }
        ("urlencode", [text]) => Value::string(url_encoded(text)),
        ("indent", [width, text]) => Value::string(
            text.replace('\n', &format!("\n{:1$}", "", usize::from(width.parse::<u8>().ok()?))),
        ),
        ("basename", [path]) => Value::string(path.rsplit('/').find(|name| !name.is_empty())?),
        ("dirname", [path]) if !path.contains("//") && !path.contains("./") => {
            Value::string(path.rsplit_once('/').map(|(dir, _)| dir).filter(|dir| !dir.is_empty())?)
        }
        ("parseint", [digits, base]) => {
            let base = base.parse().ok().filter(|base| (2..=36).contains(base))?;
            Value::Number(format_smolstr!("{}", i64::from_str_radix(digits, base).ok()?))
        }
        _ => return network::apply(name, &texts).or_else(|| patterns::apply(name, &texts)),
    })
}

fn on_values(name: &str, arguments: &[Value]) -> Option<Value> {
    let is_true = |item: &Value| item.scalar_text() == Some("true");
    Some(match (name, arguments) {
        ("tostring" | "tonumber" | "tobool", [Value::Null]) => Value::Null,
        ("jsonencode", [value]) => Value::string(json_text(value)),
        ("yamlencode", [value]) => Value::string(documents::encode_yaml(value)?),
        ("transpose", [map]) => transpose(map)?,
        ("matchkeys", [values, keys, wanted]) => {
            let wanted: rustc_hash::FxHashSet<_> = wanted.items().iter().collect();
            let pairs = values.items().iter().zip(keys.items());
            Value::list(
                pairs.filter(|(_, key)| wanted.contains(key)).map(|(value, _)| value.clone()),
            )
        }
        ("contains", [list, wanted]) => Value::Bool(list.items().contains(wanted)),
        ("index", [list, wanted]) => {
            from_number(list.items().iter().position(|item| item == wanted)? as f64)
        }
        ("alltrue", [list]) => Value::Bool(list.items().iter().all(is_true)),
        ("anytrue", [list]) => Value::Bool(list.items().iter().any(is_true)),
        ("setunion", _) => Value::list(arguments.iter().flat_map(Value::items).cloned()),
        ("setsubtract" | "setintersection", [a, b]) => {
            let other: rustc_hash::FxHashSet<_> = b.items().iter().collect();
            Value::list(
                a.items()
                    .iter()
                    .filter(|item| other.contains(item) == (name == "setintersection"))
                    .cloned(),
            )
        }
        ("join", [separator, lists @ ..]) => {
            let (parts, separator) = (
                lists
                    .iter()
                    .flat_map(Value::items)
                    .map(Value::scalar_text)
                    .collect::<Option<Vec<_>>>()?,
                separator.as_str()?,
            );
            let length: usize = parts.iter().map(|part| part.len() + separator.len()).sum();
            (length <= LONGEST_TEXT).then(|| Value::string(parts.join(separator)))?
        }
        ("format", [template, values @ ..]) => {
            Value::string(format::format(template.as_str()?, values)?)
        }
        _ => return None,
    })
}

fn json_text(value: &Value) -> String {
    json::print(value).replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

/// Go's `strings.Title`: a letter is raised unless a letter, a digit or `_` comes before it.
fn title(text: &str) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    let goes_on = |c: char| c.is_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace());
    let raised = |(before, c): (char, char)| {
        if goes_on(before) { c } else { c.to_uppercase().next().unwrap_or(c) }
    };
    before.zip(text.chars()).map(raised).collect()
}

fn url_encoded(text: &str) -> String {
    let each = text.bytes().map(|byte| match byte {
        b' ' => "+".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    each.collect()
}

fn transpose(map: &Value) -> Option<Value> {
    let mut turned = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (key, list) in map.entries() {
        for item in list.items() {
            turned.entry(item.scalar_text()?.into()).or_default().push(Value::String(key.clone()));
        }
    }
    Some(Value::map(turned.into_iter().map(|(key, list)| (key, Value::list(list)))))
}
