//! Random HCL expressions over whatever a module has declared so far.
//!
//! Every list has two elements and every map the keys `a` and `b`, so any of them fits anywhere.

use std::collections::BTreeSet;

use fastrand::Rng;

/// An expression, and every resource block that it mentions, however indirectly.
#[derive(Clone, Default)]
pub struct Expression {
    pub text: String,
    pub upstream: BTreeSet<String>,
}

impl Expression {
    /// Fills each `§` of the template with the next part.
    pub fn fill(template: &str, parts: &[&Expression]) -> Self {
        let mut filled = Expression { text: template.to_owned(), ..Self::default() };
        for part in parts {
            filled.text = filled.text.replacen('§', &part.text, 1);
            filled.upstream.extend(part.upstream.iter().cloned());
        }
        filled
    }

    /// Another way to write something that depends on the same blocks.
    pub fn spelled(&self, text: impl Into<String>) -> Self {
        Expression { text: text.into(), upstream: self.upstream.clone() }
    }
}

/// What can be referred to, by shape.
#[derive(Clone, Default)]
pub struct Names {
    pub strings: Vec<Expression>,
    pub lists: Vec<Expression>,
    pub maps: Vec<Expression>,
}

/// In a template, `S` takes a string, `L` a list and `M` a map.
const STRINGS: &[&str] = &[
    r#""${S}-${S}""#,
    r#""x-${S}""#,
    "upper(S)",
    "md5(S)",
    r#"format("%s/%s", S, S)"#,
    "(var.on ? S : S)",
    "(!var.on ? S : S)",
    r#"(var.size == "big" ? S : S)"#,
    r#""%{ if var.on }${S}%{ else }${S}%{ endif }""#,
    "coalesce(S, S)",
    r#"coalesce("", S)"#,
    r#"try(S, "fallback")"#,
    "try(M.missing, S)",
    "try(M.a, S)",
    "L[0]",
    "L[1]",
    "L[var.one]",
    "element(L, 3)",
    r#"join(",", L)"#,
    "concat(L, L)[2]",
    "flatten([L, [S]])[1]",
    "M.a",
    r#"M["b"]"#,
    "M[var.key]",
    r#"lookup(M, "a", "none")"#,
    "merge(M, { b = S }).b",
    "merge(M, { b = S }).a",
    "jsonencode(M)",
];
const LISTS: &[&str] = &[
    "[S, S]",
    "[S, S]",
    "values(M)",
    r#"[for v in L : "${v}!"]"#,
    "[for k, v in M : v]",
    "concat([S], [S])",
    "flatten([[S], [S]])",
    "([{ id = S }, { id = S }][*].id)",
    "reverse(L)",
];
const MAPS: &[&str] = &[
    "{ a = S, b = S }",
    "{ a = S, b = S }",
    "merge({ a = S }, { b = S })",
    "merge(M, { a = S })",
    r#"zipmap(["a", "b"], L)"#,
    "{ for k, v in M : k => lower(v) }",
    r#"{ for i, v in L : ["a", "b"][i] => v }"#,
];

impl Names {
    pub fn string(&self, rng: &mut Rng, depth: u8) -> Expression {
        if depth > 0 && rng.u8(..3) > 0 {
            return self.expand(STRINGS[rng.usize(..STRINGS.len())], rng, depth - 1);
        }
        match rng.choice(&self.strings) {
            Some(name) if rng.u8(..6) > 0 => name.clone(),
            _ => Expression::fill(&format!("\"text{}\"", rng.u8(..)), &[]),
        }
    }

    pub fn list(&self, rng: &mut Rng, depth: u8) -> Expression {
        self.collection(&self.lists, LISTS, rng, depth)
    }

    pub fn map(&self, rng: &mut Rng, depth: u8) -> Expression {
        self.collection(&self.maps, MAPS, rng, depth)
    }

    fn collection(
        &self,
        names: &[Expression],
        forms: &[&str],
        rng: &mut Rng,
        depth: u8,
    ) -> Expression {
        match rng.choice(names) {
            Some(name) if depth == 0 || rng.bool() => name.clone(),
            _ if depth == 0 => self.expand(forms[0], rng, 0),
            _ => self.expand(forms[rng.usize(..forms.len())], rng, depth - 1),
        }
    }

    fn expand(&self, template: &str, rng: &mut Rng, depth: u8) -> Expression {
        let mut parts = Vec::new();
        for letter in template.chars() {
            match letter {
                'S' => parts.push(self.string(rng, depth)),
                'L' => parts.push(self.list(rng, depth)),
                'M' => parts.push(self.map(rng, depth)),
                _ => {}
            }
        }
        Expression::fill(&template.replace(['S', 'L', 'M'], "§"), &parts.iter().collect::<Vec<_>>())
    }
}
