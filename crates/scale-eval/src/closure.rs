//! The transitive closure of a binary predicate, by breadth-first search.

use std::borrow::Cow;

use scale_core::{Bits, ObjectId, Predicate, Relation, Term, Tuples};

use crate::columns::{ABSENT, Context, place};
use crate::solutions::Solutions;

/// Searches from one object after another, and reuses the last search when the start repeats.
struct Search<'r> {
    steps: &'r Relation,
    /// The place of a step at which the search enters it.
    entry: usize,
    start: ObjectId,
    reached: Vec<ObjectId>,
    seen: Vec<bool>,
}

impl<'r> Search<'r> {
    fn new(steps: &'r Relation, entry: usize, objects: usize) -> Search<'r> {
        Search { steps, entry, start: ABSENT, reached: Vec::new(), seen: vec![false; objects] }
    }

    fn from(&mut self, start: ObjectId) -> &Search<'r> {
        if start != self.start {
            self.start = start;
            self.reached.drain(..).for_each(|object| self.seen[object as usize] = false);
            let (mut next, mut done) = (Some(start), 0);
            while let Some(object) = next {
                for end in self.steps.with(self.entry, object).map(|step| step[1 - self.entry]) {
                    if !std::mem::replace(&mut self.seen[end as usize], true) {
                        self.reached.push(end);
                    }
                }
                next = self.reached.get(done).copied();
                done += 1;
            }
        }
        self
    }
}

impl Context<'_> {
    /// The rows whose first operand reaches their second.
    pub fn reaches(self, step: &Predicate, operands: &[Cow<[ObjectId]>]) -> Bits {
        let (steps, from, to) = (self.steps(step), &operands[0], &operands[1]);
        let mut search = Search::new(&steps, 0, self.world.object_count());
        let mut rows: Vec<usize> = (0..from.len()).collect();
        rows.sort_by_key(|&row| from[row]);
        rows.retain(|&row| search.from(from[row]).seen.get(to[row] as usize) == Some(&true));
        Bits::from_rows(from.len(), rows)
    }

    /// Extends each row by all that its bound end of `from` and `to` is connected with.
    pub fn reachable(
        self,
        step: &Predicate,
        from: &Term,
        to: &Term,
        bound: &Tuples,
        limit: usize,
    ) -> Option<Solutions> {
        let backwards = from.var().is_some_and(|var| place(var) >= bound.arity());
        let (steps, starts) = (self.steps(step), self.operand(bound, if backwards { to } else { from }));
        let mut search = Search::new(&steps, backwards.into(), self.world.object_count());
        let (mut parents, mut ends) = (Vec::new(), Vec::new());
        for (row, &start) in (0..).zip(starts.iter()) {
            ends.extend(&search.from(start).reached);
            parents.resize(ends.len(), row);
            (ends.len() <= limit).then_some(())?;
        }
        Some(Solutions::extending(bound, parents, vec![ends]))
    }
}
