//! Text in a diff: lines with their context, and the words that differ.

use super::{CONTEXT, Writer, derive, sign};
use crate::diff::{Node, Status, TextLine, words};
use crate::present::value::{count, in_quotes};
use crate::present::{FoldId, Line, Role, Row, Target};

/// A long string's unchanged stretch is cut down to this many bytes at either end.
const LONG_CONTEXT: usize = 400;

impl Writer<'_> {
    pub(super) fn text(&mut self, node: &Node, lines: &[TextLine], id: FoldId, depth: usize) {
        let (target, mut start) = (self.target(node, id), 0);
        for run in lines.chunk_by(|a, b| (a.before == a.after) == (b.before == b.after)) {
            let plain = |this: &mut Self, lines: &[TextLine]| {
                for line in lines {
                    this.push(
                        sign(Status::Same)
                            .with(Role::Plain, line.after.as_deref().unwrap_or_default()),
                        Status::Same,
                        depth,
                        None,
                        target.clone(),
                    );
                }
            };
            let (head, tail) = (
                if start == 0 { 0 } else { CONTEXT },
                if start + run.len() == lines.len() { 0 } else { CONTEXT },
            );
            if run[0].before != run[0].after {
                self.changed_lines(run, depth, &target);
            } else if node.status == Status::Changed && run.len() > head + tail + 1 {
                let middle = &run[head..run.len() - tail];
                plain(self, &run[..head]);
                self.folded(
                    middle.len(),
                    "unchanged line",
                    derive(id, start),
                    depth,
                    &mut |this| plain(this, middle),
                );
                plain(self, &run[run.len() - tail..]);
            } else {
                plain(self, run);
            }
            start += run.len();
        }
    }

    fn changed_lines(&mut self, run: &[TextLine], depth: usize, target: &Target) {
        let pairs = run.iter().map(|line| {
            let [old, new] = match (&line.before, &line.after) {
                (Some(old), Some(new)) => marked(old, new, "").map(Some),
                (old, new) => [
                    old.as_ref().map(|old| Line::new(Role::Delete, old)),
                    new.as_ref().map(|new| Line::new(Role::Create, new)),
                ],
            };
            [(Status::Removed, old), (Status::Added, new)]
                .map(|(status, text)| text.map(|text| sign(status).then(text).indented(2 * depth)))
        });
        let row = |line| Row { line, target: target.clone(), ..Row::default() };
        if self.in_columns {
            let rows = pairs.map(|pair| pair.map(Option::unwrap_or_default));
            self.rows.extend(rows.map(|sides| Row {
                columns: Some(Box::new(sides)),
                ..row(Line::default().indented(2 * depth))
            }));
        } else {
            let (old, new): (Vec<_>, Vec<_>) = pairs.map(|[old, new]| (old, new)).unzip();
            self.rows.extend(old.into_iter().chain(new).flatten().map(row));
        }
    }
}

/// Both texts with the words that differ marked, unless nearly all of them do.
pub(super) fn marked(old: &str, new: &str, quote: &str) -> [Line; 2] {
    let [old_words, new_words] = words(old, new);
    let shared: usize =
        old_words.iter().filter(|(changed, _)| !changed).map(|(_, word)| word.len()).sum();
    let is_telling = 3 * shared >= old.len().min(new.len()) && shared > 0;
    [(old_words, Role::Delete, Role::RemovedWord), (new_words, Role::Create, Role::AddedWord)].map(
        |(words, plain, marked)| {
            let mut line = Line::new(plain, quote);
            for (changed, word) in words {
                let mut push = |role, text: &str| {
                    if quote.is_empty() || role == Role::Dim {
                        line.push(role, text)
                    } else {
                        line.push(role, in_quotes(text))
                    }
                };
                if !changed && word.len() > 4 * LONG_CONTEXT {
                    let (head, tail) = (
                        word.floor_char_boundary(LONG_CONTEXT),
                        word.floor_char_boundary(word.len() - LONG_CONTEXT),
                    );
                    push(plain, &word[..head]);
                    push(Role::Dim, &format!(" … {} … ", count(tail - head, "unchanged byte")));
                    push(plain, &word[tail..]);
                } else {
                    push(if changed && is_telling { marked } else { plain }, word);
                }
            }
            line.with(plain, quote)
        },
    )
}
