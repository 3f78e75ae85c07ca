//! Finds the tests and the further joins of a table's new variables.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use scale_core::{Atom, Comparison, Domain, Evaluate, Feature, Predicate, Property, Quantity, Term, Var};
use scale_select::{Length, Level, Link, Pool, Proposal, Signature, Slot, Vocabulary};

use super::Scope;
use super::table::{Join, Table, Test};

/// The most bits in the tests of one table.
const MOST_BITS: usize = 1 << 28;
/// A test with a quantifier of its own costs this much more.
const INNER_BITS: f64 = 2.5;

impl Table {
    /// Adds the tests and joins that read a new variable, and returns the work done. Tests of the arguments alone are
    /// left to the unit above the quantifier.
    pub fn survey(&mut self, scope: &Scope) -> usize {
        if self.path.is_empty() {
            self.onward.extend((0..scope.kinds.len()).map(Join::Any));
            return self.survey_links(scope);
        }
        let work = match self.frame.sweep() {
            Some(_) => self.offer(scope, self.swept_proposals(scope)) / 8,
            None => self.survey_links(scope) + self.offer(scope, self.listed_proposals(scope)),
        };
        let price = |test: &Test| scope.prices.of(test.length);
        self.tests.sort_by(|a, b| price(a).total_cmp(&price(b)));
        let mut seen = FxHashSet::default();
        self.tests.retain(|test| seen.insert(test.column.words().to_vec()));
        self.tests.truncate(MOST_BITS / self.rows.len());
        work + self.tests.len() * self.rows.len() / if self.frame.sweep().is_some() { 16 } else { 2 }
    }

    fn survey_links(&mut self, scope: &Scope) -> usize {
        let (tuples, mut work) = (self.frame.tuples().clone(), 0);
        for (at, link) in scope.links.iter().enumerate() {
            let patterns = link.patterns(scope.knowledge.world, &tuples, &self.sorts, self.first_new);
            work += 5 * patterns.work;
            self.onward.extend(patterns.skipped.into_iter().map(|slots| Join::Link(at, slots)));
            for (slots, column) in patterns.found {
                if !self.path.is_empty() && self.tests.len() * column.len() < MOST_BITS {
                    let (feature, length) = pattern_test(scope, link, &slots);
                    self.add(Test { feature, column: column.into(), length });
                }
                if slots.contains(&Slot::Fresh) && !slots.iter().any(|slot| matches!(slot, Slot::Named(_))) {
                    self.onward.push(Join::Link(at, slots));
                }
            }
        }
        work
    }

    /// Evaluates the proposals that read a new variable, and returns the work done.
    fn offer(&mut self, scope: &Scope, proposals: Vec<Proposal>) -> usize {
        let (mut pool, mut work, len) = (Pool::default(), 0, self.rows.len());
        let mut columns = scope.knowledge.columns(&mut self.frame);
        for proposal in proposals.into_iter().filter(|proposal| feature_of(proposal).args() >> self.first_new != 0) {
            if pool.candidates.len() * len < MOST_BITS {
                work += 500 + len * if matches!(proposal, Proposal::Scale(..)) { 30 } else { 2 };
                pool.offer(&mut columns as &mut dyn Evaluate, proposal);
            }
        }
        self.frame.forget(&|_| true);
        for candidate in pool.candidates {
            self.add(Test { feature: candidate.feature, column: candidate.column, length: candidate.length });
        }
        work
    }

    fn listed_proposals(&self, scope: &Scope) -> Vec<Proposal> {
        let vocabulary = Vocabulary::new(scope.knowledge.world, self.frame.tuples());
        let mut proposals = vocabulary.proposals(Level::Direct);
        proposals.extend(vocabulary.proposals(Level::Quantified).into_iter().filter(|proposal| match proposal {
            Proposal::Scale(sum, _) => sum.len() <= 2,
            Proposal::Feature(Feature::Same(Property::Attribute(_, a), Property::Attribute(_, b)), _) => a != b,
            Proposal::Feature(..) => true,
        }));
        proposals.retain(|proposal| self.makes_sense(&feature_of(proposal)));
        proposals.extend(self.quantities().chain(self.mappings(scope.unlinked.iter().copied())));
        proposals
    }

    /// Each new variable that is a quantity: its size, and how far it lies from each earlier one of its sort.
    fn quantities(&self) -> impl Iterator<Item = Proposal> {
        let number = |at: usize| Quantity::Number(Property::Identity(Var::Arg(at as u8)));
        (self.first_new..self.sorts.len()).filter(|&new| self.sorts[new].is_quantity).flat_map(move |new| {
            let alike =
                (0..new).filter(move |&old| self.sorts[old].is_quantity && self.sorts[old].meets(&self.sorts[new]));
            let differences = alike.map(move |old| Proposal::Scale(vec![(1, number(new)), (-1, number(old))], 1.5));
            [Proposal::Scale(vec![(1, number(new))], 1.0)].into_iter().chain(differences)
        })
    }

    /// Names are tested only where they are categories, and compared only between variables of one sort.
    fn makes_sense(&self, feature: &Feature) -> bool {
        let sort = |property: &Property| match property {
            Property::Identity(Var::Arg(at)) => Some(&self.sorts[usize::from(*at)]),
            _ => None,
        };
        match (feature, feature.properties().into_iter().filter_map(sort).collect_vec().as_slice()) {
            (Feature::Is(..), [only]) => !only.names.is_empty(),
            // Between two variables, that is left to `quantities`.
            (Feature::Compare(..), sorts) if !sorts.is_empty() => {
                feature.properties().len() > sorts.len() && sorts.iter().all(|sort| sort.is_quantity)
            }
            (_, [a, b]) => a.meets(b),
            _ => true,
        }
    }

    fn swept_proposals(&self, scope: &Scope) -> Vec<Proposal> {
        let (world, Some((_, Join::Any(kind)))) = (scope.knowledge.world, self.path.last()) else { return Vec::new() };
        let var = Var::Arg(self.first_new as u8);
        let (alone, compared) = scope.kinds[*kind].0.tests(var, &Vocabulary::new(world, self.frame.tuples()));
        let near = compared.iter().filter_map(|test| match test {
            Feature::Compare(sum, Comparison::AtLeast, _) => {
                let (a, b) = sum.iter().flat_map(|(_, quantity)| quantity.properties()).cloned().collect_tuple()?;
                Some(Feature::Compare(vec![(1, Quantity::Distance(b, a))], Comparison::AtMost, 1.into()))
            }
            _ => None,
        });
        let others = (0..self.first_new).filter(|&at| self.sorts[at].meets(&self.sorts[self.first_new]));
        let same = others.map(|at| Feature::identical(Var::Arg(at as u8), var));
        let priced = |bits: f64| move |feature| Proposal::Feature(feature, bits);
        let mut proposals: Vec<Proposal> = same.map(priced(0.2)).chain(near.map(priced(3.0))).collect();
        proposals.extend(alone.into_iter().chain(compared).map(priced(1.0)));
        let signature = |link: &&Link| Signature {
            predicate: link.predicate.clone(),
            domains: link.sorts.iter().map(|sort| sort.domain.clone()).collect(),
            symmetries: Vec::new(),
            bits: link.bits,
        };
        let linked: Vec<Signature> = scope.links.iter().map(signature).collect();
        proposals.extend(self.mappings(scope.unlinked.iter().copied().chain(&linked)));
        proposals
    }

    fn mappings<'s>(&self, signatures: impl Iterator<Item = &'s Signature>) -> Vec<Proposal> {
        let domains = self.domains();
        let proposals = signatures.flat_map(|signature| signature.proposals(&domains, Level::Direct, &|_| false));
        proposals.filter(|proposal| matches!(proposal, Proposal::Feature(..))).collect()
    }
}

/// A feature that reads what a proposal reads.
fn feature_of(proposal: &Proposal) -> Feature {
    match proposal {
        Proposal::Feature(feature, _) => feature.clone(),
        Proposal::Scale(sum, _) => Feature::Compare(sum.clone(), Comparison::Equal, 0.into()),
    }
}

/// A link as an atom, whose fresh places take the given variables.
pub fn pattern_atom(scope: &Scope, link: &Link, slots: &[Slot], mut fresh: impl Iterator<Item = Var>) -> Feature {
    let name = |code| scope.knowledge.world.names().decode(code).expect("every object has a name");
    let term = |(slot, sort): (&Slot, &std::sync::Arc<scale_select::Sort>)| match *slot {
        Slot::Bound(at) => Term::Var(Var::Arg(at)),
        Slot::Named(at) => Term::Constant(name(sort.names[usize::from(at)]).into()),
        Slot::Fresh => Term::Var(fresh.next().expect("there is a variable for each fresh place")),
    };
    let predicate: Predicate = link.predicate.clone();
    Feature::Holds(Atom { predicate, terms: slots.iter().zip(&link.sorts).map(term).collect() })
}

/// That a pattern holds for some objects in its fresh places.
fn pattern_test(scope: &Scope, link: &Link, slots: &[Slot]) -> (Feature, Length) {
    let atom = pattern_atom(scope, link, slots, (0..).map(Var::Local));
    let places = || slots.iter().zip(&link.sorts);
    let named = places().filter(|(slot, _)| matches!(slot, Slot::Named(_)));
    let bits = link.bits + named.map(|(_, sort)| 0.5 * (sort.names.len() as f64).log2()).sum::<f64>();
    let locals: Vec<Domain> =
        places().filter(|(slot, _)| **slot == Slot::Fresh).map(|(_, s)| s.domain.clone()).collect();
    match locals.is_empty() {
        true => (atom, Length::literal(bits)),
        false => (Feature::exists(locals, atom, true), Length::literal(bits + INNER_BITS)),
    }
}
