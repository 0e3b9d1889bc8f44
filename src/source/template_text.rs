//! The literal text of a template, after `~` and `<<-` have taken their white space.
//!
//! HCL scans a heredoc line by line. So a `~` trims no further than one line, and a line whose
//! break was trimmed away keeps its indentation.

use hcl_edit::Span as _;
use hcl_edit::template::{Directive, Element, Strip};

/// How a template is written.
#[derive(Clone, Copy)]
pub enum Form<'t> {
    Quoted,
    /// A heredoc or a file.
    Lines,
    /// A `<<-` heredoc in this text.
    Indented(&'t str),
}

enum Piece {
    /// Part of the literal with this number.
    Text(usize, String),
    Sequence(Strip),
}

/// One text for each literal, those inside directives too, in the order that they are written.
pub fn literals(elements: &[&Element], form: Form<'_>) -> Vec<String> {
    let (mut pieces, mut count) = (Vec::new(), 0);
    elements.iter().for_each(|element| split(element, form, &mut pieces, &mut count));
    for at in 1..pieces.len() {
        match &mut pieces[at - 1..=at] {
            [Piece::Text(_, text), Piece::Sequence(strip)] if strip.strip_start() => {
                text.truncate(text.trim_end().len());
            }
            [Piece::Sequence(strip), Piece::Text(_, text)] if strip.strip_end() => {
                *text = text.trim_start().to_owned();
            }
            _ => {}
        }
    }
    if matches!(form, Form::Indented(_)) {
        dedent(&mut pieces);
    }
    let mut literals = vec![String::new(); count];
    for piece in pieces {
        if let Piece::Text(literal, text) = piece {
            literals[literal].push_str(&text);
        }
    }
    literals
}

fn split(element: &Element, form: Form<'_>, pieces: &mut Vec<Piece>, count: &mut usize) {
    let mut section = |strip: Strip, inside: &mut dyn Iterator<Item = &Element>| {
        pieces.push(Piece::Sequence(strip));
        inside.for_each(|element| split(element, form, pieces, count));
    };
    match element {
        Element::Interpolation(part) => pieces.push(Piece::Sequence(part.strip)),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => {
                section(choice.if_expr.strip, &mut choice.if_expr.template.iter());
                if let Some(other) = &choice.else_expr {
                    section(other.strip, &mut other.template.iter());
                }
                pieces.push(Piece::Sequence(choice.endif_expr.strip));
            }
            Directive::For(repeat) => {
                section(repeat.for_expr.strip, &mut repeat.for_expr.template.iter());
                pieces.push(Piece::Sequence(repeat.endfor_expr.strip));
            }
        },
        Element::Literal(literal) => {
            // hcl-edit has dedented it already, by another rule.
            let written = match form {
                Form::Indented(file) => literal.span().and_then(|span| file.get(span)),
                _ => None,
            };
            let written = written.map(|text| text.replace("$${", "${").replace("%%{", "%{"));
            let (text, is_quoted) =
                (written.as_deref().unwrap_or(literal), matches!(form, Form::Quoted));
            let lines = text.split_inclusive(|c| c == '\n' && !is_quoted);
            pieces.extend(lines.map(|line| Piece::Text(*count, line.to_owned())));
            *count += 1;
        }
    }
}

fn dedent(pieces: &mut [Piece]) {
    let (mut starts, mut least, mut at_start) = (Vec::new(), usize::MAX, true);
    for piece in pieces {
        let Piece::Text(_, text) = piece else {
            (least, at_start) = (if at_start { 0 } else { least }, false);
            continue;
        };
        let ends_line = text.ends_with('\n');
        if at_start && !(ends_line && text.trim().is_empty()) {
            least = least.min(text.chars().take_while(|c| c.is_whitespace()).count());
            starts.push(text);
        }
        at_start = ends_line;
    }
    starts.into_iter().for_each(|text| *text = text.chars().skip(least).collect());
}
