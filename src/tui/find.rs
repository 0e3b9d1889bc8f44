//! Searching within the details.

use super::app::App;
use crate::present::diff::Folding;

impl App {
    /// A search in the details unfolds them, so that it misses nothing.
    pub fn find(&mut self, needle: &str) {
        if !needle.is_empty() && self.reading.view.folding != Folding::Open {
            self.set_folding(Folding::Open);
        }
        self.reading.needle = needle.to_ascii_lowercase();
        self.seek(0, true);
    }

    /// Moves to a line that holds the needle, starting `skip` lines from the cursor.
    pub fn seek(&mut self, skip: usize, forward: bool) {
        let reading = &self.reading;
        let (lines, length) = (&reading.details.lines, reading.details.lines.len());
        if reading.needle.is_empty() || length == 0 {
            return;
        }
        let holds = |line: &crate::present::Line| {
            line.to_string().to_ascii_lowercase().contains(&reading.needle)
        };
        let is_match = |at: &usize| {
            let (row, line) = &lines[*at];
            // A match that the wrapping splits is found at the first line of its row.
            let starts_wrapped = lines.get(at + 1).is_some_and(|(next, _)| next == row)
                && (*at == 0 || lines[at - 1].0 != *row);
            holds(line)
                || (starts_wrapped
                    && reading.details.rows[*row].unified().any(holds)
                    && !lines[*at..]
                        .iter()
                        .take_while(|(other, _)| other == row)
                        .any(|(_, line)| holds(line)))
        };
        match (skip..length + skip)
            .map(|step| {
                if forward {
                    (reading.cursor + step) % length
                } else {
                    (reading.cursor + 2 * length - step) % length
                }
            })
            .find(is_match)
        {
            Some(at) => self.reading.cursor = at,
            None if reading.is_stale || self.awaits_details() => {}
            None => self.warn(Some("No match in these details.".to_owned())),
        }
    }
}
