//! Telling look-alike parents apart by their children.
//!
//! Every `random_id` of four bytes looks the same. But if only one bucket is called `logs`, and
//! its name holds a certain suffix, then that suffix becomes the one that the new bucket reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use crate::fix::pairing::Likeness;
use crate::fix::pairing::classes::Class;

impl Solver<'_> {
    pub(super) fn settle_parents_by_children<'c>(
        &mut self,
        classes: impl Iterator<Item = (usize, &'c Class)>,
    ) {
        let open: Vec<_> = (classes.map(|(number, class)| (number, class, self.open(class))))
            .filter(|(_, _, open)| !open.planned.is_empty() && !open.existing.is_empty())
            .collect();
        // The ties that each existing object is in, and their planned members, also by module.
        let mut ties: FxHashMap<usize, Vec<(usize, &Class)>> = FxHashMap::default();
        let mut members = FxHashSet::default();
        let mut by_module: FxHashMap<(usize, &str), Option<usize>> = FxHashMap::default();
        let planned = self.planned;
        let is_tie =
            |class: &Class| class.view.likeness == Likeness::Exact && class.view.awaited.is_empty();
        for (number, class, open) in
            open.iter().filter(|(_, class, _)| is_tie(class) && !class.among_siblings)
        {
            open.existing.iter().for_each(|&at| ties.entry(at).or_default().push((*number, class)));
            for &at in &open.planned {
                members.insert((*number, at));
                let entry = by_module.entry((*number, planned[at].address.module()));
                entry.and_modify(|rival| *rival = None).or_insert(Some(at));
            }
        }

        let mut claims = Vec::new();
        for (number, _, open) in &open {
            let (&[child], &[old_child]) = (&open.planned[..], &open.existing[..]) else {
                continue;
            };
            let held = self
                .held
                .get(&(*number, old_child))
                .filter(|_| self.sorted.traits[child].described);
            for &owner in held.into_iter().flatten().flat_map(|held| &held.owners) {
                for &(tie, class) in ties.get(&owner).into_iter().flatten() {
                    let mut read: Vec<_> =
                        self.linked(child).filter(|&at| members.contains(&(tie, at))).collect();
                    read.sort_unstable();
                    let parent = match &self.narrowed(planned[child].address, &read)[..] {
                        [first, rest @ ..] if rest.iter().all(|other| other == first) => {
                            Some(*first)
                        }
                        [] if planned[child].parents.is_empty() => by_module
                            .get(&(tie, planned[child].address.module()))
                            .copied()
                            .flatten(),
                        _ => None,
                    };
                    claims.extend(parent.map(|parent| (parent, owner, class)));
                }
            }
        }

        // Children that disagree decide nothing.
        let mut owners: FxHashMap<usize, FxHashSet<usize>> = FxHashMap::default();
        let mut heirs: FxHashMap<usize, FxHashSet<usize>> = FxHashMap::default();
        for &(parent, owner, _) in &claims {
            owners.entry(parent).or_default().insert(owner);
            heirs.entry(owner).or_default().insert(parent);
        }
        for (parent, owner, class) in claims {
            if owners[&parent].len() == 1 && heirs[&owner].len() == 1 && !self.is_paired[parent] {
                self.join(class, parent, owner, &[]);
            }
        }
    }
}
