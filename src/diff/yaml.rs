//! YAML to a value. Almost any text is valid YAML, so only a mapping or a sequence on several lines
//! counts. Anchors, tags and repeated keys would be lost, so a text with those is left as text.

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::model::{Value, json, limits};

/// The parser is slow, and a line diff serves a text of this size as well.
const LONGEST: usize = 2 << 20;

pub fn parse(text: &str) -> Option<Value> {
    if text.len() > LONGEST || !text.trim_end().contains('\n') || text.starts_with("#!") {
        return None;
    }
    // The children of each open collection; the outermost are the documents.
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text) {
        let value = match event.ok()?.0 {
            Event::Scalar(text, ScalarStyle::Plain, 0, None) => {
                json::parse(&text).unwrap_or_else(|_| Value::string(&*text))
            }
            Event::Scalar(text, _, 0, None) => Value::string(&*text),
            Event::SequenceStart(0, None) | Event::MappingStart(0, None)
                if open.len() < limits::VALUE_DEPTH =>
            {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Value::list(open.pop()?),
            Event::MappingEnd => {
                let children = open.pop()?;
                let entries = children
                    .chunks_exact(2)
                    .map(|pair| Some((pair[0].scalar_text()?.into(), pair[1].clone())));
                Some(Value::map(entries.collect::<Option<Vec<_>>>()?))
                    .filter(|map| 2 * map.entries().len() == children.len())?
            }
            Event::StreamStart
            | Event::StreamEnd
            | Event::DocumentStart(_)
            | Event::DocumentEnd
            | Event::Nothing => continue,
            _ => return None,
        };
        open.last_mut()?.push(value);
    }
    let mut documents = open.pop().filter(|all| {
        !all.is_empty()
            && all.iter().all(|document| matches!(document, Value::Map(_) | Value::List(_)))
    })?;
    if documents.len() == 1 { documents.pop() } else { Some(Value::list(documents)) }
}
