//! JSON text to [`Value`] and back.
//!
//! `serde_json` reads the outline of a document. It cannot hand over a number's digits without a
//! feature that changes the whole build, so values are read here.

use smol_str::SmolStr;

use super::{MASK, Value, ValueError, limits};

/// Reads one whole JSON value.
pub fn parse(text: &str) -> Result<Value, ValueError> {
    let mut reader = Reader { text, at: 0 };
    let value = reader.value(0)?;
    match reader.peek() {
        None => Ok(value),
        Some(_) => Err(reader.malformed()),
    }
}

/// Reads a string that holds a JSON object or array, such as a policy.
pub fn parse_document(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| parse(text).ok()).flatten()
}

/// The top-level entries of a JSON object as raw text, without reading their values.
pub fn entry<'a>(text: &'a str, key: &str) -> Result<Option<&'a str>, ValueError> {
    let mut reader = Reader { text, at: 0 };
    if !reader.eat(b'{') || reader.eat(b'}') {
        return Ok(None);
    }
    loop {
        let name = reader.key()?;
        let start = reader.at;
        reader.skip()?;
        if name == key {
            return Ok(Some(&text[start..reader.at]));
        }
        if !reader.eat(b',') {
            return Ok(None);
        }
    }
}

/// Compact JSON with sorted keys. Secrets are masked and unknowns are named.
pub fn print(value: &Value) -> String {
    fn quoted(text: &str, out: &mut String) {
        out.push_str(&serde_json::to_string(text).unwrap_or_default());
    }
    fn write(value: &Value, out: &mut String) {
        match value {
            Value::Null => out.push_str("null"),
            Value::Bool(_) | Value::Number(_) => {
                out.push_str(value.scalar_text().unwrap_or_default())
            }
            Value::String(text) => quoted(text, out),
            Value::Unknown => quoted("(known after apply)", out),
            Value::Sensitive(_) => quoted(MASK, out),
            Value::Omitted(_) => quoted("(not in the input)", out),
            Value::List(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.extend((position > 0).then_some(','));
                    write(item, out);
                }
                out.push(']');
            }
            Value::Map(entries) => {
                out.push('{');
                for (position, (key, item)) in entries.iter().enumerate() {
                    out.extend((position > 0).then_some(','));
                    quoted(key, out);
                    out.push(':');
                    write(item, out);
                }
                out.push('}');
            }
        }
    }
    let mut out = String::new();
    write(value, &mut out);
    out
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl Reader<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn malformed(&self) -> ValueError {
        ValueError::Malformed(self.at)
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.rest().first() {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                other => return other.copied(),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn value(&mut self, depth: usize) -> Result<Value, ValueError> {
        if depth > limits::VALUE_DEPTH {
            return Err(ValueError::TooDeep);
        }
        match self.peek() {
            Some(b'"') => self.string().map(Value::String),
            Some(b'[') => self
                .sequence(b']', |reader| reader.value(depth + 1))
                .map(|items| Value::List(items.into())),
            Some(b'{') => self
                .sequence(b'}', |reader| Ok((reader.key()?, reader.value(depth + 1)?)))
                .map(Value::map),
            Some(b'n') => self.word("null", Value::Null),
            Some(b't') => self.word("true", Value::Bool(true)),
            Some(b'f') => self.word("false", Value::Bool(false)),
            _ => self.number(),
        }
    }

    fn sequence<T>(
        &mut self,
        close: u8,
        mut element: impl FnMut(&mut Self) -> Result<T, ValueError>,
    ) -> Result<Vec<T>, ValueError> {
        self.at += 1;
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let mut elements = Vec::with_capacity(16);
        loop {
            elements.push(element(self)?);
            if !self.eat(b',') {
                return if self.eat(close) { Ok(elements) } else { Err(self.malformed()) };
            }
        }
    }

    fn key(&mut self) -> Result<SmolStr, ValueError> {
        if self.peek() != Some(b'"') {
            return Err(self.malformed());
        }
        let key = self.string()?;
        if self.eat(b':') { Ok(key) } else { Err(self.malformed()) }
    }

    /// Steps over one value of a document that is known to be valid.
    fn skip(&mut self) -> Result<(), ValueError> {
        let mut depth = 0usize;
        loop {
            match self.rest().first() {
                None => return Err(self.malformed()),
                Some(b',' | b'}' | b']') if depth == 0 => return Ok(()),
                Some(b'{' | b'[') => depth += 1,
                Some(b'}' | b']') => depth -= 1,
                Some(b'"') => loop {
                    self.at += 1;
                    self.at += memchr::memchr2(b'"', b'\\', self.rest()).ok_or(self.malformed())?;
                    match self.rest() {
                        [b'\\', _, ..] => self.at += 1,
                        _ => break,
                    }
                },
                Some(_) => {}
            }
            self.at += 1;
        }
    }

    fn word(&mut self, word: &str, value: Value) -> Result<Value, ValueError> {
        if !self.rest().starts_with(word.as_bytes()) {
            return Err(self.malformed());
        }
        self.at += word.len();
        Ok(value)
    }

    fn number(&mut self) -> Result<Value, ValueError> {
        let in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let digits =
            &self.text[self.at..self.at + self.rest().iter().take_while(in_number).count()];
        let whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if !whole && serde_json::from_str::<serde::de::IgnoredAny>(digits).is_err() {
            return Err(self.malformed());
        }
        self.at += digits.len();
        Ok(Value::Number(digits.into()))
    }

    fn string(&mut self) -> Result<SmolStr, ValueError> {
        self.at += 1;
        let mut unescaped = String::new();
        loop {
            let length = memchr::memchr2(b'"', b'\\', self.rest()).ok_or(self.malformed())?;
            let piece = &self.text[self.at..self.at + length];
            let ends = self.rest()[length] == b'"';
            self.at += length + 1;
            if ends && unescaped.is_empty() {
                return Ok(piece.into());
            }
            unescaped.push_str(piece);
            if ends {
                return Ok(unescaped.into());
            }
            unescaped.push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char, ValueError> {
        let c = match self.rest().first() {
            Some(b'u') => return self.code_point(),
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(&byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
            _ => return Err(self.malformed()),
        };
        self.at += 1;
        Ok(c)
    }

    /// Reads `uXXXX`, with its second half if it has one. A lone half becomes U+FFFD.
    fn code_point(&mut self) -> Result<char, ValueError> {
        let unit = |at: usize| u16::from_str_radix(self.text.get(at..at + 4)?, 16).ok();
        let first = unit(self.at + 1).ok_or(self.malformed())?;
        let second = self.rest()[5..].starts_with(b"\\u").then(|| unit(self.at + 7)).flatten();
        let decoded = char::decode_utf16([Some(first), second].into_iter().flatten()).next();
        let c = decoded.and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.at += if c.len_utf16() == 2 { 11 } else { 5 };
        Ok(c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_every_digit_and_escapes_are_read() {
        let value =
            parse(r#"{"b": [12345678901234567890123, 1.10, 1e400], "a": "\ud83d\ude00\ud800\n"}"#);
        assert_eq!(
            print(&value.unwrap()),
            "{\"a\":\"😀\u{fffd}\\n\",\"b\":[12345678901234567890123,1.10,1e400]}"
        );
    }

    #[test]
    fn broken_and_bottomless_documents_are_errors() {
        for text in ["", "[1,]", "{\"a\" 1}", "\"a", "[1] x", "-", "[\"\\u12\"]", "[1.2.3]"] {
            assert!(matches!(parse(text), Err(ValueError::Malformed(_))), "{text}");
        }
        assert_eq!(parse(&"[".repeat(100_000)), Err(ValueError::TooDeep));
    }

    #[test]
    fn one_entry_is_found_without_reading_the_rest() {
        let text = r#"{"a": {"b": "\"}"}, "b": [1, {"c": 2}]}"#;
        assert_eq!(entry(text, "b"), Ok(Some(r#" [1, {"c": 2}]"#)));
        assert_eq!(entry(text, "c"), Ok(None));
    }
}
