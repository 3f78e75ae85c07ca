//! Finds the bindings that make a feature true, through facts wherever it can.
//!
//! Each function takes a `limit` on the rows that it may hold, and gives `None` past it.

use std::borrow::Cow;

use scale_core::{Atom, Bits, Domain, Feature, ObjectId, Predicate, Relation, Term, Tuples};
use smallvec::SmallVec;

use crate::columns::{Context, place, with_stack};
use crate::frame::{Frame, Sweep};
use crate::solutions::Solutions;
use crate::summary::{Goal, needs_one_of};

/// The rows whose operands are a tuple of `relation`.
pub(crate) fn contained(relation: &Relation, operands: &[impl AsRef<[ObjectId]>], len: usize) -> Bits {
    match operands {
        _ if operands.len() != relation.arity() => Bits::none(len),
        [a, b] => Bits::from_fn(len, |row| relation.contains(&[a.as_ref()[row], b.as_ref()[row]])),
        _ => Bits::from_fn(len, |row| {
            relation.contains(&operands.iter().map(|o| o.as_ref()[row]).collect::<SmallVec<[_; 8]>>())
        }),
    }
}

/// The mask of the first `count` variables.
pub(crate) fn below(count: usize) -> u64 {
    u64::MAX.checked_shr(64 - count as u32).unwrap_or(0)
}

impl Context<'_> {
    pub fn solve_all(self, feature: &Feature, sign: bool, bound: &Tuples, new: &[Domain]) -> Solutions {
        self.solve(feature, sign, bound, new, usize::MAX).expect("there is no limit")
    }

    pub fn solve(
        self,
        feature: &Feature,
        sign: bool,
        bound: &Tuples,
        new: &[Domain],
        limit: usize,
    ) -> Option<Solutions> {
        if let (Feature::Holds(atom), true) = (feature, sign && self.confines_all(feature, true, bound, new))
            && let Some(relation) = self.relation(&atom.predicate, bound.len())
        {
            return Some(self.within(self.join(&relation, atom, bound, new.len(), limit)?, new));
        }
        with_stack(|| self.solve_defined(feature, sign, bound, new, limit))
    }

    fn confines_all(self, feature: &Feature, sign: bool, bound: &Tuples, new: &[Domain]) -> bool {
        !new.is_empty() && self.confined(feature, sign) >> bound.arity() == below(new.len())
    }

    /// Solves a feature from its own definition.
    pub fn solve_defined(
        self,
        feature: &Feature,
        sign: bool,
        bound: &Tuples,
        new: &[Domain],
        limit: usize,
    ) -> Option<Solutions> {
        if !self.confines_all(feature, sign, bound, new) {
            return self.conjunction(vec![(feature.clone(), sign)], bound, new, limit);
        }
        let solutions = match feature {
            Feature::Holds(atom @ Atom { predicate: Predicate::Fact(name), .. }) => {
                match self.world.relations().get(name).filter(|relation| relation.arity() == atom.terms.len()) {
                    Some(relation) => self.join(relation, atom, bound, new.len(), limit)?,
                    None => Solutions::extending(bound, Vec::new(), vec![Vec::new(); new.len()]),
                }
            }
            Feature::Holds(Atom { predicate: Predicate::Closure(step), terms }) => match (new, terms.as_slice()) {
                ([_], [from, to]) if from != to => self.reachable(step, from, to, bound, limit)?,
                _ => return self.sweep_then_solve(feature, bound, new, limit),
            },
            Feature::Exists(quantified) => {
                let arity = bound.arity() + new.len();
                let all = [new, &quantified.locals].concat();
                let mut solutions = self.solve(&quantified.opened(arity), quantified.sign, bound, &all, limit)?;
                solutions.tuples.places.truncate(arity);
                return Some(solutions.distinct(bound.arity()));
            }
            _ => return self.solve_unit(feature, sign, bound, new, limit),
        };
        Some(self.within(solutions, new))
    }

    /// Tries every object for the first new variable of a closure, which can then be followed from it.
    fn sweep_then_solve(self, feature: &Feature, bound: &Tuples, new: &[Domain], limit: usize) -> Option<Solutions> {
        let starts = self.swept(bound, &new[0], &[], limit)?;
        Some(starts.then(self.solve(feature, true, &starts.tuples, &new[1..], limit)?))
    }

    fn solve_unit(
        self,
        feature: &Feature,
        sign: bool,
        bound: &Tuples,
        new: &[Domain],
        limit: usize,
    ) -> Option<Solutions> {
        let (unit, mapping) = self.unit_of(feature).expect("only units confine their arguments");
        let mapped = |(feature, sign): (&Feature, bool)| (feature.map_args(&mapping), sign);
        if unit.needs_all(sign) {
            return self.conjunction(unit.required(sign).map(mapped).collect(), bound, new, limit);
        }
        let literals: Vec<Goal> =
            unit.literals().map(|(feature, favours)| mapped((feature, favours == sign))).collect();
        let generates = |at: usize| self.confines_all(&literals[at].0, literals[at].1, bound, new);
        if unit.required(sign).map(mapped).any(|g| self.confines_all(&g.0, g.1, bound, new))
            || !needs_one_of(unit, sign, generates)
        {
            let possible = self.conjunction(unit.required(sign).map(mapped).collect(), bound, new, limit)?;
            return Some(self.checked(possible, feature, sign));
        }
        let mut union = Solutions::extending(bound, Vec::new(), vec![Vec::new(); new.len()]);
        for (feature, sign) in (0..literals.len()).filter(|&at| generates(at)).map(|at| &literals[at]) {
            union.append(self.solve(feature, *sign, bound, new, limit)?);
        }
        let union = Some(union.distinct(bound.arity())).filter(|union| union.parents.len() <= limit)?;
        Some(if unit.needs_all(!sign) { union } else { self.checked(union, feature, sign) })
    }

    /// Filters by a concept's own unit and never by its table, which may be what is being made.
    fn checked(self, possible: Solutions, feature: &Feature, sign: bool) -> Solutions {
        let holds = self.computed(&mut Frame::new(possible.tuples.clone()), feature);
        possible.keep(&if sign { holds } else { !&holds })
    }

    /// Only the solutions whose last variables lie in their domains.
    fn within(self, mut solutions: Solutions, new: &[Domain]) -> Solutions {
        for (at, domain) in (solutions.tuples.arity() - new.len()..).zip(new) {
            if let Some(members) = self.members(domain) {
                let inside = members.pick(&solutions.tuples.places[at]);
                solutions = solutions.keep(&inside);
            }
        }
        solutions
    }

    /// Extends each row by the tuples of `relation` that match an atom, which mentions all `new` variables.
    fn join(self, relation: &Relation, atom: &Atom, bound: &Tuples, new: usize, limit: usize) -> Option<Solutions> {
        let unbound = |term: &Term| term.var().map(place).and_then(|at| at.checked_sub(bound.arity()));
        let known: Vec<(usize, Cow<[ObjectId]>)> = (atom.terms.iter().enumerate())
            .filter(|(_, term)| unbound(term).is_none())
            .map(|(at, term)| (at, self.operand(bound, term)))
            .collect();
        let first = |var| atom.terms.iter().position(|term| unbound(term) == Some(var)).expect("the atom mentions it");
        let outputs: Vec<usize> = (0..new).map(first).collect();
        let repeats: Vec<(usize, usize)> = (atom.terms.iter().enumerate())
            .filter_map(|(at, term)| Some((at, outputs[unbound(term)?])).filter(|(at, first)| at != first))
            .collect();
        let (mut parents, mut places) = (Vec::new(), vec![Vec::new(); new]);
        for row in 0..bound.len() {
            let mut offer = |tuple: &[ObjectId]| {
                if known.iter().all(|(at, o)| tuple[*at] == o[row])
                    && repeats.iter().all(|&(a, b)| tuple[a] == tuple[b])
                {
                    parents.push(row as u32);
                    places.iter_mut().zip(&outputs).for_each(|(place, &at)| place.push(tuple[at]));
                }
            };
            match known.iter().map(|(at, objects)| relation.with(*at, objects[row])).min_by_key(|found| found.len()) {
                Some(found) => found.for_each(offer),
                None => self.world.objects(bound.scenes[row]).flat_map(|o| relation.with(0, o)).for_each(&mut offer),
            }
            (parents.len() <= limit).then_some(())?;
        }
        Some(Solutions::extending(bound, parents, places))
    }

    /// A fact or closure that reads the swept variable, by solving for it.
    pub fn swept_join(self, sweep: &Sweep, feature: &Feature) -> Option<Bits> {
        let new = [Domain::Anything];
        self.confines_all(feature, true, &sweep.tuples, &new).then_some(())?;
        let solutions = self.solve_all(feature, true, &sweep.tuples, &new);
        let (mut column, mut block) = (Bits::none(sweep.valid().len()), 0);
        for (&parent, &object) in solutions.parents.iter().zip(&solutions.tuples.places[sweep.tuples.arity()]) {
            while sweep.owners[block] < parent {
                block += 1;
            }
            column.insert(block * 64 + (object - sweep.bases[block]) as usize);
        }
        Some(column)
    }
}
