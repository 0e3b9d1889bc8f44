//! Function calls: those that choose between their arguments, and the rule for all others.
//!
//! A function that is not known here gives a value that comes from all of its arguments.

use smol_str::SmolStr;

use super::{Evaluator, Frame, Shape, Traced, pure};
use crate::cause::flow::{Flow, Holds};
use crate::source::Expr;

impl<'a> Evaluator<'a> {
    pub(super) fn call(
        &mut self,
        name: &str,
        written: &'a [Expr],
        expands_last: bool,
        frame: &mut Frame<'a>,
    ) -> Traced {
        if name == "try" {
            return self.try_each(written, frame);
        }
        let mut arguments = self.each(written, frame);
        let (mut expanded, mut veiled) = (Flow::NONE, false);
        if let Some(last) = arguments.pop_if(|_| expands_last) {
            if last.collection().is_none_or(|list| !self.afford(list.items.len())) {
                arguments.push(last);
                return self.beyond_us(&arguments);
            }
            (expanded, veiled) = (self.members(&last), last.veiled);
            arguments.extend(self.items(&last));
        }
        let result = match (name, &arguments[..]) {
            ("can", [value]) => {
                let whole = self.whole(value);
                let decided = !matches!(value.shape, Shape::Opaque);
                let shape = if decided { Shape::Bool(!value.has_failed()) } else { Shape::Opaque };
                self.veiled_by(
                    Traced::new(shape, if value.has_failed() { whole.flow } else { Flow::NONE }),
                    value,
                )
            }
            _ if arguments.iter().any(Traced::has_failed) => self.derived(&arguments, None),
            _ if pure::fails(name, &arguments) => {
                let scalars = arguments.iter().filter(|argument| !argument.is_container());
                let flows = scalars.map(|argument| argument.flow).collect();
                Traced::new(Shape::Failed, self.flows.union(flows))
            }
            ("timestamp" | "uuid" | "bcrypt" | "plantimestamp", _) => {
                let shape = if name == "plantimestamp" { Shape::Opaque } else { Shape::Unknown };
                let (inputs, origin) =
                    (self.combined(&arguments).flow, self.flows.origin(Holds::IMPURE, name));
                Traced::new(shape, self.flows.both(inputs, origin))
            }
            ("sensitive" | "nonsensitive" | "ephemeralasnull", [value]) => value.clone(),
            ("coalesce" | "coalescelist", _) => self.coalesce(name, &arguments),
            ("merge", _) => return self.merge(&arguments, expanded, veiled),
            _ if name.starts_with("file") || name == "templatefile" => {
                let value = self
                    .read_file(name, &arguments, frame)
                    .unwrap_or_else(|| self.derived(&arguments, None));
                let origin = self.flows.origin(Holds::FILE, name);
                self.inheriting(value, origin)
            }
            _ => self
                .decided_by_one(name, &arguments)
                .or_else(|| self.collection_function(name, &arguments))
                .unwrap_or_else(|| self.pure_function(name, &arguments)),
        };
        Traced { veiled: result.veiled || veiled, ..self.inheriting(result, expanded) }
    }

    /// A search that one known element settles, whatever unknowns stand beside it.
    fn decided_by_one(&mut self, name: &str, arguments: &[Traced]) -> Option<Traced> {
        let (list, wanted, result) = match (name, arguments) {
            ("anytrue", [list]) => (list, Traced::from(Shape::Bool(true)), true),
            ("alltrue", [list]) => (list, Shape::Bool(false).into(), false),
            ("contains", [list, wanted]) => (list, wanted.clone(), true),
            _ => return None,
        };
        let (items, value) = (&list.collection().filter(|_| !list.veiled)?.items, wanted.plain()?);
        (self.whole(list).has_unknown && self.afford(items.len())).then_some(())?;
        let at = items.iter().position(|item| item.plain().as_ref() == Some(&value))?;
        let found = self.item(list, at);
        Some(self.derived(&[found, wanted], Some(Shape::Bool(result))))
    }

    /// `None` when the file is not at hand.
    fn read_file(&mut self, name: &str, arguments: &[Traced], frame: &Frame<'a>) -> Option<Traced> {
        let (source, path) = (self.source, arguments.first()?);
        let value = match (name, &arguments[1..]) {
            ("file", []) => {
                let read = |path: &SmolStr| source.data_file(path).map(SmolStr::from);
                Shape::Text(self.files.entry(path.text()?).or_insert_with_key(read).clone()?).into()
            }
            // A template may not call itself, so one that calls any is not followed further.
            ("templatefile", [variables])
                if variables.collection().is_some() && !frame.is_template =>
            {
                let (template, mut inner) =
                    (source.template(&path.text()?)?, Frame::plain(frame.scope, frame.world));
                (inner.bound, inner.is_template) = (vec![variables.clone()], true);
                Some(self.evaluate(template, &mut inner)).filter(|text| !text.has_failed())?
            }
            _ => return None,
        };
        Some(self.inheriting(value, path.flow))
    }

    fn pure_function(&mut self, name: &str, arguments: &[Traced]) -> Traced {
        let size = arguments
            .iter()
            .filter_map(Traced::collection)
            .map(|collection| collection.items.len().max(collection.size as usize / 16))
            .sum();
        let bytes = arguments.iter().filter_map(Traced::text).map(|text| text.len()).sum();
        let known = self.combined(arguments).is_known()
            && self.afford(size)
            && self.budget.handle_text(bytes);
        let plain = known
            .then(|| {
                arguments
                    .iter()
                    .map(|argument| self.opened(argument).plain())
                    .collect::<Option<Vec<_>>>()
            })
            .flatten();
        let result = plain
            .and_then(|plain| pure::apply(name, &plain))
            .filter(|value| self.afford(value.items().len()));
        let mut value = self.derived(arguments, result.map(|value| Traced::of(&value).shape));
        if value.is_container() {
            // Which argument ended up in which part is lost.
            value.flow = self.flows.guess(value.flow);
        }
        if name.starts_with("set") && value.is_container() { self.set(&value) } else { value }
    }

    /// The result of a function that picks parts of arguments that we cannot see into.
    pub(super) fn beyond_us(&mut self, arguments: &[Traced]) -> Traced {
        if arguments.iter().any(Traced::is_unknown) {
            self.derived(arguments, None)
        } else {
            self.undecided(arguments)
        }
    }

    /// `try` takes the first argument that does not fail, but only once all of that is known.
    fn try_each(&mut self, written: &'a [Expr], frame: &mut Frame<'a>) -> Traced {
        let mut passed = Flow::NONE;
        for (at, expr) in written.iter().enumerate() {
            let value = self.evaluate(expr, frame);
            let chosen = match value.shape {
                Shape::Failed => {
                    passed = self.flows.both(passed, value.flow);
                    continue;
                }
                Shape::Opaque if !value.veiled && at + 1 < written.len() => {
                    let fallbacks = self.each(&written[at + 1..], frame);
                    let fallbacks = self.undecided(&fallbacks).flow;
                    self.inheriting(value, fallbacks)
                }
                _ if !value.is_container() => value,
                _ => self.veiled_by(value.clone(), &value),
            };
            return self.inheriting(chosen, passed);
        }
        Traced::new(Shape::Failed, passed)
    }

    fn coalesce(&mut self, name: &str, arguments: &[Traced]) -> Traced {
        let mut passed = Flow::NONE;
        for (at, argument) in arguments.iter().enumerate() {
            let chosen = match &argument.shape {
                _ if argument.is_unknown() => argument.clone(),
                Shape::Opaque => {
                    let fallbacks = self.undecided(&arguments[at + 1..]).flow;
                    self.inheriting(argument.clone(), fallbacks)
                }
                Shape::Text(text) if !text.is_empty() => argument.clone(),
                Shape::Collection(list) if name == "coalesce" || !list.items.is_empty() => {
                    argument.clone()
                }
                Shape::Null | Shape::Text(_) | Shape::Collection(_) => {
                    let members = self.members(argument);
                    passed = self.flows.both(passed, members);
                    continue;
                }
                _ => argument.clone(),
            };
            return self.inheriting(chosen, passed);
        }
        Traced::new(Shape::Failed, passed)
    }

    /// A later map's key wins. A map that we cannot see into may hold any key.
    fn merge(&mut self, arguments: &[Traced], mut members: Flow, mut veiled: bool) -> Traced {
        let (mut entries, mut unseen, mut hiding) = (Vec::new(), Vec::new(), Flow::NONE);
        for argument in arguments {
            let map = self.opened(argument);
            let own = self.members(&map);
            members = self.flows.both(members, own);
            if map.is_unknown() {
                (veiled, hiding) = (true, self.flows.both(hiding, map.flow));
            }
            match map.collection() {
                Some(collection) if self.afford(collection.items.len()) => {
                    entries.extend(collection.keys.iter().cloned().zip(self.items(&map)))
                }
                _ if map.is_null() || map.is_unknown() => {}
                _ => unseen.push(map),
            }
        }
        let merged =
            Traced { veiled, flow: self.flows.spread(hiding), ..Traced::map(entries, members) };
        if unseen.is_empty() {
            return merged;
        }
        unseen.push(merged);
        Traced { veiled, ..self.derived(&unseen, None) }
    }
}
