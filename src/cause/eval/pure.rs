//! Operators and functions on wholly known values. `None` means that we cannot say.
//!
//! These matter where their result picks an element, a key or a branch, and for checking an
//! expression against the plan's old and new values.

use std::net::Ipv4Addr;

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
    match operator {
        Operator::Not => Some(Shape::Bool(!a.flag()?)),
        Operator::And => Some(Shape::Bool(a.flag()? & b.flag()?)),
        Operator::Or => Some(Shape::Bool(a.flag()? | b.flag()?)),
        Operator::Equal => Some(Shape::Bool(a.plain()? == b.plain()?)),
        Operator::NotEqual => Some(Shape::Bool(a.plain()? != b.plain()?)),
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
    let pattern =
        |pattern: &str| regex::RegexBuilder::new(pattern).size_limit(1 << 20).build().ok();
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
                Some(written) => Value::string(pattern(written)?.replace_all(text, *to)),
                None => Value::string(text.replace(from, to)),
            }
        }
        ("regexall", [written, text]) => {
            let pattern = pattern(written).filter(|pattern| pattern.captures_len() == 1)?;
            Value::list(pattern.find_iter(text).map(|found| Value::string(found.as_str())))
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
        ("cidrsubnet", [prefix, bits, position]) => {
            let (base, length) = prefix.split_once('/')?;
            let (base, length): (Ipv4Addr, u32) = (base.parse().ok()?, length.parse().ok()?);
            let longer = length
                .checked_add(bits.parse().ok()?)
                .filter(|longer| (1..=32).contains(longer))?;
            let network = base.to_bits() & u32::MAX.checked_shl(32 - length).unwrap_or(0);
            Value::string(format!(
                "{}/{longer}",
                Ipv4Addr::from_bits(network | position.parse::<u32>().ok()? << (32 - longer))
            ))
        }
        _ => return None,
    })
}

fn on_values(name: &str, arguments: &[Value]) -> Option<Value> {
    let is_true = |item: &Value| item.scalar_text() == Some("true");
    Some(match (name, arguments) {
        ("tostring" | "tonumber" | "tobool", [Value::Null]) => Value::Null,
        ("jsonencode", [value]) => Value::string(
            json::print(value)
                .replace('<', "\\u003c")
                .replace('>', "\\u003e")
                .replace('&', "\\u0026"),
        ),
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
        ("format", [template, values @ ..]) => Value::string(format(template.as_str()?, values)?),
        _ => return None,
    })
}

/// The common verbs only: `%s`, `%v`, `%d` and `%03d`.
fn format(template: &str, values: &[Value]) -> Option<String> {
    let (mut out, mut rest, mut values) = (String::new(), template, values.iter());
    while let Some((literal, verb)) = rest.split_once('%') {
        out.push_str(literal);
        let width = verb.find(|c: char| !c.is_ascii_digit()).filter(|digits| *digits < 3)?;
        match (&verb[..width], verb.as_bytes()[width]) {
            ("", b'%') => out.push('%'),
            ("", b's' | b'v' | b'd') => out.push_str(values.next()?.scalar_text()?),
            (zeros, b'd') if zeros.starts_with('0') => {
                out += &format!("{:01$}", number(values.next()?)?, zeros.parse().ok()?)
            }
            _ => return None,
        }
        rest = &verb[width + 1..];
    }
    Some(out + rest)
}
