//! HCL's native syntax, as hcl-edit parses it, to our expressions.

use hcl_edit::Span as _;
use hcl_edit::expr::{
    BinaryOperator, Expression, ObjectKey, Traversal, TraversalOperator, UnaryOperator,
};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::{Directive, Element, Strip};
use smol_str::{SmolStr, format_smolstr};

use super::{Access, Block, Body, Expr, ForLoop, Kind, Operator, Root, Span};
use crate::model::Value;

/// The top-level blocks of a file by type, or the line of the first error. The parser's message
/// is dropped, since it quotes the source.
pub fn parse(text: &str, file: u32) -> Result<Vec<(SmolStr, Block)>, usize> {
    let body = hcl_edit::parser::parse_body(text).map_err(|error| error.location().line())?;
    let mut lowering = Lowering::new(file);
    Ok(body.blocks().map(|block| lowering.block(block)).collect())
}

pub struct Lowering {
    file: u32,
    /// Used in place of the parser's spans, for text that was parsed out of a JSON string.
    pub fixed_span: Option<Span>,
    /// The loop variables in scope, outermost first.
    pub bound: Vec<SmolStr>,
}

impl Lowering {
    pub fn new(file: u32) -> Lowering {
        Lowering { file, fixed_span: None, bound: Vec::new() }
    }

    fn span(&self, range: Option<std::ops::Range<usize>>) -> Span {
        let written = range.map(|range| Span {
            file: self.file,
            start: range.start as u32,
            end: range.end as u32,
        });
        self.fixed_span.or(written).unwrap_or(Span::NOWHERE)
    }

    pub fn make(&self, kind: Kind, span: Span) -> Expr {
        Expr::new(kind, span, self.bound.len())
    }

    fn block(&mut self, block: &structure::Block) -> (SmolStr, Block) {
        let span = self.span(block.span());
        let labels: Vec<SmolStr> = block.labels.iter().map(|label| label.as_str().into()).collect();
        if let ("dynamic", [name]) = (block.ident.as_str(), &labels[..])
            && let Some(for_each) = block.body.get_attribute("for_each")
        {
            let for_each = Some(self.expression(&for_each.value));
            let iterator =
                block.body.get_attribute("iterator").and_then(|named| named.value.as_variable());
            self.bound.push(iterator.map_or_else(|| name.clone(), |ident| ident.as_str().into()));
            let content = block.body.get_blocks("content").next();
            let body = content.map(|content| self.body(&content.body)).unwrap_or_default();
            self.bound.pop();
            return (name.clone(), Block { for_each, labels: Vec::new(), body, span });
        }
        (
            block.ident.as_str().into(),
            Block { for_each: None, labels, body: self.body(&block.body), span },
        )
    }

    fn body(&mut self, written: &structure::Body) -> Body {
        let (mut body, mut blocks) = (Body::default(), Vec::new());
        for structure in written {
            match structure {
                Structure::Attribute(attribute) => {
                    body.0.push((attribute.key.as_str().into(), self.expression(&attribute.value)))
                }
                Structure::Block(block) => blocks.push(self.block(block)),
            }
        }
        body.add_blocks(blocks, self.bound.len());
        body
    }

    pub fn expression(&mut self, written: &Expression) -> Expr {
        let span = self.span(written.span());
        let kind = match written {
            Expression::Null(_) => Kind::Literal(Value::Null),
            Expression::Bool(flag) => Kind::Literal(Value::Bool(*flag.value())),
            Expression::Number(number) => {
                Kind::Literal(Value::Number(format_smolstr!("{}", number.value())))
            }
            Expression::String(text) => Kind::Literal(Value::string(text.as_str())),
            Expression::Array(items) => {
                Kind::Tuple(items.iter().map(|item| self.expression(item)).collect())
            }
            Expression::Object(entries) => Kind::Object(
                entries
                    .iter()
                    .map(|(key, value)| (self.key(key), self.expression(value.expr())))
                    .collect(),
            ),
            Expression::StringTemplate(template) => return self.string(template.iter(), span),
            Expression::HeredocTemplate(heredoc) => {
                return self.template(heredoc.template.iter(), [false; 2], span);
            }
            Expression::Parenthesis(inner) => return self.expression(inner.inner()),
            Expression::Variable(name) => Kind::Reference(self.root(name.as_str(), &[]).0),
            Expression::Conditional(choice) => Kind::Conditional(Box::new(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr]
                    .map(|part| self.expression(part)),
            )),
            Expression::FuncCall(call) => Kind::Call {
                name: match &call.name.namespace[..] {
                    [] => call.name.name.as_str().into(),
                    [only] if only.as_str() == "core" => call.name.name.as_str().into(),
                    _ => format_smolstr!("provider::{}", call.name.name.as_str()),
                },
                arguments: call.args.iter().map(|argument| self.expression(argument)).collect(),
                expands_last: call.args.expand_final(),
            },
            Expression::Traversal(traversal) => self.traversal(traversal, span),
            Expression::UnaryOp(operation) => {
                let operator = if *operation.operator.value() == UnaryOperator::Not {
                    Operator::Not
                } else {
                    Operator::Negate
                };
                Kind::Operation(operator, vec![self.expression(&operation.expr)])
            }
            Expression::BinaryOp(operation) => Kind::Operation(
                operator(*operation.operator.value()),
                vec![self.expression(&operation.lhs_expr), self.expression(&operation.rhs_expr)],
            ),
            Expression::ForExpr(each) => {
                let collection = self.expression(&each.intro.collection_expr);
                self.bind(
                    each.intro.key_var.as_ref().map(|key| key.as_str()),
                    each.intro.value_var.as_str(),
                    |inner| ForLoop {
                        collection,
                        key: each.key_expr.as_ref().map(|key| inner.expression(key)),
                        value: inner.expression(&each.value_expr),
                        condition: each
                            .cond
                            .as_ref()
                            .map(|condition| inner.expression(&condition.expr)),
                        groups: each.grouping,
                    },
                )
            }
        };
        self.make(kind, span)
    }

    fn bind(
        &mut self,
        key: Option<&str>,
        value: &str,
        build: impl FnOnce(&mut Self) -> ForLoop,
    ) -> Kind {
        self.bound.extend([key.unwrap_or_default().into(), value.into()]);
        let each = build(self);
        self.bound.truncate(self.bound.len() - 2);
        Kind::For(Box::new(each))
    }

    fn key(&mut self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => {
                self.make(Kind::Literal(Value::string(name.as_str())), self.span(name.span()))
            }
            ObjectKey::Expression(computed) => self.expression(computed),
        }
    }

    /// What a name refers to, and how many of the names after it that took.
    fn root(&self, first: &str, names: &[&str]) -> (Root, usize) {
        if let Some(level) = self.bound.iter().rposition(|name| name == first) {
            return (Root::Bound((level + 1).min(254) as u8), 0);
        }
        match (first, names) {
            ("var", [name, ..]) => (Root::Variable((*name).into()), 1),
            ("local", [name, ..]) => (Root::Local((*name).into()), 1),
            ("module", [name, ..]) => (Root::Module((*name).into()), 1),
            ("count", ["index", ..]) => (Root::CountIndex, 1),
            ("each", ["key", ..]) => (Root::EachKey, 1),
            ("each", ["value", ..]) => (Root::EachValue, 1),
            ("path", ["module", ..]) => (Root::ModulePath, 1),
            ("path", ["root", ..]) => (Root::ProjectPath, 1),
            ("data" | "ephemeral", [kind, name, ..]) => {
                (Root::Resource(format_smolstr!("{first}.{kind}.{name}")), 2)
            }
            ("resource", [kind, name, ..]) => (Root::Resource(format_smolstr!("{kind}.{name}")), 2),
            ("path" | "terraform" | "tofu" | "self", _) | (_, []) => (Root::Word(first.into()), 0),
            (kind, [name, ..]) => (Root::Resource(format_smolstr!("{kind}.{name}")), 1),
        }
    }

    fn traversal(&mut self, traversal: &Traversal, span: Span) -> Kind {
        let operators: Vec<_> =
            traversal.operators.iter().map(|operator| operator.value()).collect();
        let Expression::Variable(first) = &traversal.expr else {
            return Kind::Traverse(
                Box::new(self.expression(&traversal.expr)),
                self.accesses(&operators, span),
            );
        };
        let names = operators.iter().map_while(|operator| match operator {
            TraversalOperator::GetAttr(name) => Some(name.as_str()),
            _ => None,
        });
        match self.root(first.as_str(), &names.collect::<Vec<_>>()) {
            (root, used) if used == operators.len() => Kind::Reference(root),
            (root, used) => Kind::Traverse(
                Box::new(self.make(Kind::Reference(root), span)),
                self.accesses(&operators[used..], span),
            ),
        }
    }

    fn accesses(&mut self, mut operators: &[&TraversalOperator], span: Span) -> Vec<Access> {
        let mut accesses = Vec::new();
        while let [operator, rest @ ..] = operators {
            // `a.*.b[0]` indexes the list of `b`s, while `a[*].b[0]` indexes each `b`.
            let inside = match operator {
                TraversalOperator::FullSplat(_) => rest.len(),
                TraversalOperator::AttrSplat(_) => rest
                    .iter()
                    .take_while(|next| {
                        matches!(
                            next,
                            TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                        )
                    })
                    .count(),
                _ => 0,
            };
            accesses.push(match operator {
                TraversalOperator::GetAttr(name) => Access::Name(name.as_str().into()),
                TraversalOperator::Index(index) => Access::Index(self.expression(index)),
                TraversalOperator::LegacyIndex(index) => Access::Index(self.make(
                    Kind::Literal(Value::Number(format_smolstr!("{}", index.value()))),
                    span,
                )),
                _ => Access::Splat(stacker::maybe_grow(64 << 10, 1 << 20, || {
                    self.accesses(&rest[..inside.min(32)], span)
                })),
            });
            operators = &rest[inside..];
        }
        accesses
    }

    /// A quoted template. One that is a single interpolation keeps that value's type.
    pub fn string<'a>(&mut self, elements: impl Iterator<Item = &'a Element>, span: Span) -> Expr {
        match &elements.collect::<Vec<_>>()[..] {
            [Element::Interpolation(only)] => self.expression(&only.expr),
            [Element::Literal(only)] => {
                self.make(Kind::Literal(Value::string(only.as_str())), span)
            }
            elements => self.template(elements.iter().copied(), [false; 2], span),
        }
    }

    /// `trims` says whether a `~` outside asks to trim the start and the end.
    fn template<'a>(
        &mut self,
        elements: impl Iterator<Item = &'a Element>,
        trims: [bool; 2],
        span: Span,
    ) -> Expr {
        let elements: Vec<_> = elements.collect();
        let parts = elements.iter().enumerate().map(|(at, element)| match element {
            Element::Literal(text) => {
                let start =
                    at.checked_sub(1).map_or(trims[0], |before| outer_strips(elements[before])[1]);
                let end = elements.get(at + 1).map_or(trims[1], |after| outer_strips(after)[0]);
                let text = if start { trim_line_start(text) } else { text.as_str() };
                self.make(
                    Kind::Literal(Value::string(if end { text.trim_end() } else { text })),
                    span,
                )
            }
            Element::Interpolation(part) => self.expression(&part.expr),
            Element::Directive(directive) => self.directive(directive, span),
        });
        let parts = parts.collect();
        self.make(Kind::Template(parts), span)
    }

    fn directive(&mut self, directive: &Directive, span: Span) -> Expr {
        let between = |open: Strip, close: Strip| [open.strip_end(), close.strip_start()];
        let kind = match directive {
            Directive::If(choice) => {
                let (first, second, end) =
                    (&choice.if_expr, choice.else_expr.as_ref(), choice.endif_expr.strip);
                Kind::Conditional(Box::new([
                    self.expression(&first.cond_expr),
                    self.template(
                        first.template.iter(),
                        between(first.strip, second.map_or(end, |other| other.strip)),
                        span,
                    ),
                    self.template(
                        second.iter().flat_map(|other| other.template.iter()),
                        between(second.map_or(end, |other| other.strip), end),
                        span,
                    ),
                ]))
            }
            Directive::For(repeat) => {
                let each = &repeat.for_expr;
                let collection = self.expression(&each.collection_expr);
                self.bind(
                    each.key_var.as_ref().map(|key| key.as_str()),
                    each.value_var.as_str(),
                    |inner| {
                        let value = inner.template(
                            each.template.iter(),
                            between(each.strip, repeat.endfor_expr.strip),
                            span,
                        );
                        ForLoop { collection, key: None, value, condition: None, groups: false }
                    },
                )
            }
        };
        self.make(kind, span)
    }
}

/// HCL scans a template line by line, so `~}` trims no further than the end of its line.
fn trim_line_start(text: &str) -> &str {
    let line = text.find('\n').map_or(text.len(), |at| at + 1);
    &text[line - text[..line].trim_start().len()..]
}

fn outer_strips(element: &Element) -> [bool; 2] {
    let (open, close) = match element {
        Element::Literal(_) => return [false; 2],
        Element::Interpolation(part) => (part.strip, part.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => (choice.if_expr.strip, choice.endif_expr.strip),
            Directive::For(repeat) => (repeat.for_expr.strip, repeat.endfor_expr.strip),
        },
    };
    [open.strip_start(), close.strip_end()]
}

fn operator(written: BinaryOperator) -> Operator {
    match written {
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Remainder,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Or => Operator::Or,
    }
}
