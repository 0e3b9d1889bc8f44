//! Functions that rearrange collections. Each element keeps its own flow.

use smol_str::SmolStr;

use super::{Evaluator, Layout, Shape, Traced};
use crate::cause::flow::{Flow, with_stack};
use crate::model::json;

const NAMES: [&str; 19] = [
    "chunklist",
    "compact",
    "concat",
    "distinct",
    "element",
    "flatten",
    "formatlist",
    "keys",
    "length",
    "lookup",
    "one",
    "reverse",
    "setproduct",
    "slice",
    "sort",
    "tolist",
    "tomap",
    "toset",
    "values",
];

impl Evaluator<'_> {
    /// `None` when the function is not one of these.
    pub(super) fn collection_function(
        &mut self,
        name: &str,
        arguments: &[Traced],
    ) -> Option<Traced> {
        if let ("zipmap", [keys, values]) = (name, arguments) {
            return Some(self.zipmap(keys, values).unwrap_or_else(|| self.beyond_us(arguments)));
        }
        let (first, rest) = arguments.split_first().filter(|_| NAMES.contains(&name))?;
        if name == "formatlist" {
            return self.format_list(arguments);
        }
        let first = self.opened(first);
        let Some(collection) = first.collection() else {
            return match name {
                "length" => None,
                "tolist" | "tomap" | "toset" => Some(first),
                _ if first.is_null() => Some(Shape::Failed.into()),
                _ => Some(self.beyond_us(arguments)),
            };
        };
        let (length, members) = (collection.items.len(), self.members(&first));
        let result = match (name, rest) {
            ("length", []) => Some(Traced::new(Shape::Number(length as f64), members)),
            ("tomap", []) => Some(first.clone()),
            ("tolist", []) if collection.layout == Layout::List => Some(first.clone()),
            ("element", [_]) if length == 0 => Some(Traced::new(Shape::Failed, members)),
            ("element", [index]) => index.number().map(|at| {
                let wraps = if at < 0.0 || at >= length as f64 { members } else { Flow::NONE };
                let (item, flow) = (
                    self.item(&first, at.rem_euclid(length as f64) as usize),
                    self.flows.both(wraps, index.flow),
                );
                self.inheriting(item, flow)
            }),
            ("one", []) if length == 1 => Some(self.item(&first, 0)),
            ("one", []) => {
                Some(Traced::new(if length == 0 { Shape::Null } else { Shape::Failed }, members))
            }
            ("lookup", [key, default @ ..]) => Some(match (self.index(&first, key), default) {
                (missing, [default]) if missing.has_failed() => {
                    self.inheriting(default.clone(), missing.flow)
                }
                (found, _) => found,
            }),
            _ if !self.afford(length) => None,
            ("keys", []) => Some(Traced {
                flow: members,
                ..Traced::list(
                    collection.keys.iter().map(|key| Shape::Text(key.clone()).into()).collect(),
                    Flow::NONE,
                )
            }),
            ("values" | "tolist", []) => Some(Traced::list(self.items(&first), members)),
            ("reverse", []) => {
                Some(Traced::list(self.items(&first).into_iter().rev().collect(), members))
            }
            ("toset", []) => Some(self.set(&first)),
            ("slice", [from, to]) => from.index().zip(to.index()).map(|(start, end)| {
                let flow = self.flows.both(from.flow, to.flow);
                self.items(&first).get(start..end).map_or(Shape::Failed.into(), |items| Traced {
                    flow: from.flow,
                    ..Traced::list(items.to_vec(), flow)
                })
            }),
            ("chunklist", [size]) => size.index().filter(|size| *size > 0).map(|size| {
                Traced::list(
                    self.items(&first)
                        .chunks(size)
                        .map(|chunk| Traced::list(chunk.to_vec(), Flow::NONE))
                        .collect(),
                    members,
                )
            }),
            ("concat", _) => self.splice(arguments, 1),
            ("flatten", []) => self.splice(std::slice::from_ref(&first), usize::MAX),
            ("setproduct", _) => self.product(arguments),
            ("compact" | "distinct" | "sort", []) => Some(self.sift(name, &first)),
            _ => None,
        };
        let result = result.unwrap_or_else(|| self.beyond_us(arguments));
        Some(Traced { veiled: result.veiled || first.veiled, ..result })
    }

    /// A set is ordered by its values, so one that is not wholly known has no known order.
    pub(super) fn set(&mut self, list: &Traced) -> Traced {
        let (whole, mut items) = (self.whole(list), self.items(list));
        if !whole.is_known() {
            let flow = if whole.has_unknown { whole.flow } else { self.flows.guess(whole.flow) };
            return Traced {
                flow,
                veiled: whole.has_unknown && items.len() > 1,
                ..Traced::sequence(Layout::Set, items, Flow::NONE)
            };
        }
        if items.iter().all(|item| matches!(item.shape, Shape::Number(_))) {
            items.sort_by(|a, b| {
                a.number().unwrap_or_default().total_cmp(&b.number().unwrap_or_default())
            });
        } else {
            items.sort_by_cached_key(identity);
        }
        items.dedup_by(|a, b| identity(a).is_some() && identity(a) == identity(b));
        Traced::sequence(Layout::Set, items, whole.flow)
    }

    /// `compact`, `distinct` and `sort` look at every element first.
    fn sift(&mut self, name: &str, list: &Traced) -> Traced {
        let (whole, mut items) = (self.whole(list), self.items(list));
        if whole.has_opaque && !whole.has_unknown {
            return self.derived(std::slice::from_ref(list), None);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        match name {
            "compact" => items
                .retain(|item| !item.is_null() && item.text().is_none_or(|text| !text.is_empty())),
            "distinct" => items.retain(|item| identity(item).is_none_or(|text| seen.insert(text))),
            _ => items.sort_by_cached_key(identity),
        }
        let reorders = name == "sort" && self.flows.has_reads(whole.flow);
        let sifted = Traced {
            flow: if reorders { whole.flow } else { Flow::NONE },
            ..Traced::list(items, whole.flow)
        };
        self.veiled_by(sifted, list)
    }

    /// Joins lists, down to `depth`. An element after a list whose length changed has moved.
    fn splice(&mut self, lists: &[Traced], depth: usize) -> Option<Traced> {
        fn add(
            this: &mut Evaluator<'_>,
            value: &Traced,
            depth: usize,
            out: &mut Traced,
            items: &mut Vec<Traced>,
        ) -> Option<()> {
            match value.collection().filter(|list| depth > 0 && !list.is_keyed()) {
                Some(list) => {
                    this.afford(list.items.len()).then_some(())?;
                    for item in this.items(value) {
                        with_stack(|| add(this, &item, depth - 1, out, items))?;
                    }
                    let own = this.flows.via(value.trail, list.members);
                    out.flow = this.flows.both(out.flow, own);
                    out.veiled |= value.veiled;
                }
                None if depth == 1 => return None,
                None => items.push(this.inheriting(value.clone(), out.flow)),
            }
            Some(())
        }
        let (mut shifts, mut items) = (Traced::from(Shape::Null), Vec::new());
        for list in lists {
            add(self, list, depth, &mut shifts, &mut items)?;
        }
        let members = lists.iter().map(|list| list.flow).chain([shifts.flow]).collect();
        let hiding = lists.iter().filter(|list| list.veiled).map(|list| list.flow).collect();
        let hiding = self.flows.union(hiding);
        Some(Traced {
            veiled: shifts.veiled,
            flow: self.flows.spread(hiding),
            ..Traced::list(items, self.flows.union(members))
        })
    }

    fn product(&mut self, lists: &[Traced]) -> Option<Traced> {
        let (mut rows, mut members) = (vec![Vec::new()], Vec::new());
        for list in lists {
            let size = rows.len().checked_mul(list.collection()?.items.len())?;
            self.afford(size).then_some(())?;
            let items = self.items(list);
            rows = rows
                .iter()
                .flat_map(|row| {
                    items.iter().map(|item| [&row[..], std::slice::from_ref(item)].concat())
                })
                .collect();
            members.push(self.members(list));
        }
        Some(Traced::list(
            rows.into_iter().map(|row| Traced::list(row, Flow::NONE)).collect(),
            self.flows.union(members),
        ))
    }

    fn zipmap(&mut self, keys: &Traced, values: &Traced) -> Option<Traced> {
        let names =
            keys.collection()?.items.iter().map(Traced::text).collect::<Option<Vec<_>>>()?;
        self.afford(values.collection()?.items.len()).then_some(())?;
        let entries = names.into_iter().zip(self.items(values)).collect();
        Some(Traced {
            veiled: keys.veiled || values.veiled,
            ..Traced::map(entries, self.whole(keys).flow)
        })
    }

    fn format_list(&mut self, arguments: &[Traced]) -> Option<Traced> {
        let list = arguments.iter().find(|argument| argument.collection().is_some())?;
        let length = list.collection()?.items.len();
        self.afford(length).then_some(())?;
        let rows = (0..length).map(|at| {
            let row: Vec<_> =
                arguments
                    .iter()
                    .map(|part| {
                        if part.collection().is_some() { self.item(part, at) } else { part.clone() }
                    })
                    .collect();
            let text = row
                .iter()
                .map(Traced::plain)
                .collect::<Option<Vec<_>>>()
                .and_then(|row| super::pure::apply("format", &row));
            self.derived(&row, text.map(|text| Traced::of(&text).shape))
        });
        let rows = rows.collect();
        Some(Traced::list(rows, self.members(list)))
    }
}

fn identity(value: &Traced) -> Option<SmolStr> {
    value.text().or_else(|| Some(json::print(&value.plain()?).into()))
}
