//! Learning without a teacher: in one step from a batch, or by refining rules that an expert supplies.

use itertools::Itertools;
use scale_core::Bits;

use crate::{Case, ClassId, Forest, Knowledge, PredicateId, Rule, Theory};

/// One decision about a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Revision {
    /// No example speaks against the expert's rule.
    Kept(Rule),
    /// The first rule covered negative examples, and the second takes over some or all of its positive ones.
    Specialised(Rule, Rule),
    /// The first rule missed positive examples through conditions that nothing justifies.
    Generalised(Rule, Rule),
    /// The rule covered negative examples, and no form of it was worth keeping.
    Removed(Rule),
    /// The rule comes from a causal path, with any conditions that negative examples call for.
    Justified(Rule),
    /// No causal path explains some positive examples, so the rule was induced from the examples alone.
    Induced(Rule),
}

/// The outcome of [`refine`] or [`learn_batch`].
#[derive(Clone, Debug)]
pub struct Refinement {
    /// The rules and their operationalisations.
    pub knowledge: Knowledge,
    /// How each rule came about.
    pub revisions: Vec<Revision>,
    /// The cases that the rules still get wrong, for an expert to look at.
    pub deferred: Vec<usize>,
}

/// One-step learning: justifies each case's classes by the causal model, and induces what the model lacks.
pub fn learn_batch(theory: &Theory, cases: &[Case]) -> Refinement {
    refine(theory, &[], cases)
}

/// Specialises, generalises and adds to `rules` until they fit the cases. The order of the cases does not matter.
pub fn refine(theory: &Theory, rules: &[Rule], cases: &[Case]) -> Refinement {
    let extension = |id| Bits::from_slice(cases, |case| case.truths().get(id));
    let extensions = (0..theory.predicates.len()).map(extension).collect_vec();
    let (mut learned, mut revisions) = (Vec::new(), Vec::new());
    let mut overruled = Bits::none(cases.len());
    for class in (0..theory.classes.len()).sorted_by_key(|&class| Some(class) != theory.default) {
        let positives = Bits::from_slice(cases, |case| case.labels.holds.get(class));
        let negatives = Bits::from_slice(cases, |case| case.labels.fails.get(class)).without(&overruled);
        let mut reviser = Reviser {
            theory,
            extensions: &extensions,
            class,
            positives,
            negatives,
            rules: Vec::new(),
            revisions: &mut revisions,
        };
        reviser.run(rules);
        if Some(class) == theory.default {
            reviser.rules.iter().for_each(|rule| overruled |= &reviser.cover(&rule.body));
        }
        learned.append(&mut reviser.rules);
    }
    let is_wrong = |case: &Case| case.labels.contradict(&theory.classify(&learned, case.truths()));
    let deferred = cases.iter().positions(is_wrong).collect();
    Refinement { knowledge: operationalise(theory, learned, cases), revisions, deferred }
}

fn operationalise(theory: &Theory, rules: Vec<Rule>, cases: &[Case]) -> Knowledge {
    let mut forest = Forest::new(theory);
    for ((at, case), rule) in cases.iter().enumerate().cartesian_product(&rules) {
        if case.labels.holds.get(rule.class) && rule.covers(case.truths()) {
            forest.justify(at, &case.deduction, &rule.body);
        }
    }
    let tries = |rule: &Rule, case: &Case| {
        (case.labels.holds.get(rule.class) || case.labels.fails.get(rule.class)) && rule.covers(case.truths())
    };
    let untried = theory.paths.iter().positions(|path| !cases.iter().any(|case| tries(&path.rule, case))).collect();
    Knowledge { rules, forest, untried }
}

/// Revises the rules of one class.
struct Reviser<'a> {
    theory: &'a Theory,
    /// The cases of which each predicate holds.
    extensions: &'a [Bits],
    class: ClassId,
    positives: Bits,
    negatives: Bits,
    rules: Vec<Rule>,
    revisions: &'a mut Vec<Revision>,
}

impl Reviser<'_> {
    fn run(&mut self, given: &[Rule]) {
        let class = self.class;
        let paths = self.theory.paths.iter().map(|path| &path.rule).filter(|rule| rule.class == class);
        for rule in self.soundest_first(given.iter().filter(|rule| rule.class == class).unique()) {
            self.revise(rule);
        }
        for path in self.soundest_first(paths) {
            self.complete(&path.body, Revision::Justified);
        }
        if Some(class) != self.theory.default {
            self.complete(&self.theory.predicate_set([]), Revision::Induced);
        }
    }

    /// Sound rules go first, so that an unsound one need not explain the positives that it covers by accident.
    fn soundest_first<'r>(&self, rules: impl Iterator<Item = &'r Rule>) -> Vec<&'r Rule> {
        let key =
            |rule: &&Rule| (self.cover(&rule.body).count_and(&self.negatives), std::cmp::Reverse(rule.body.count()));
        rules.sorted_by_cached_key(key).collect()
    }

    fn revise(&mut self, given: &Rule) {
        if self.is_sound(&given.body) {
            let rule = Rule { class: self.class, body: self.generalise(given.body.clone()) };
            self.revisions.push(if rule == *given {
                Revision::Kept(rule.clone())
            } else {
                Revision::Generalised(given.clone(), rule.clone())
            });
            return self.rules.extend((!self.rules.contains(&rule)).then_some(rule));
        }
        let before = self.rules.len();
        let paths = self.theory.paths.iter().map(|path| &path.rule).filter(|path| path.class == self.class);
        let extending = self.soundest_first(paths.filter(|path| given.covers(&path.body)));
        for start in extending.into_iter().chain([given]) {
            self.complete(&start.body, |rule| Revision::Specialised(given.clone(), rule));
        }
        if self.rules.len() == before {
            self.revisions.push(Revision::Removed(given.clone()));
        }
    }

    /// Drops conditions that only cost positive examples, but none that the rule's causal path needs.
    fn generalise(&self, mut body: Bits) -> Bits {
        let cause = self.theory.justification(&Rule { class: self.class, body: body.clone() });
        let optional = cause.map_or(body.clone(), |path| body.without(&path.rule.body));
        for id in optional.ones() {
            let wider = body.without(&self.theory.predicate_set([id]));
            if self.is_sound(&wider) && self.gain(&wider) > self.gain(&body) {
                body = wider;
            }
        }
        body
    }

    /// Adds specialisations of `start` for as long as they explain more positive examples than they add errors.
    fn complete(&mut self, start: &Bits, revision: impl Fn(Rule) -> Revision) {
        while self.gain(start) > 0 {
            let body = self.specialise(start);
            if self.gain(&body) <= self.cover(&body).count_and(&self.negatives) {
                return;
            }
            let rule = Rule { class: self.class, body };
            self.revisions.push(revision(rule.clone()));
            self.rules.push(rule);
        }
    }

    /// Adds the condition of greatest information gain until no negative is covered, then drops those no longer needed.
    fn specialise(&self, start: &Bits) -> Bits {
        let (mut body, waiting) = (start.clone(), self.waiting());
        while let Some(id) = self.best_condition(&self.cover(&body), &waiting) {
            body.insert(id);
        }
        let errors = |body: &Bits| self.cover(body).count_and(&self.negatives);
        for id in body.without(start).ones() {
            let wider = body.without(&self.theory.predicate_set([id]));
            if errors(&wider) == errors(&body) {
                body = wider;
            }
        }
        body
    }

    /// Among equals, the condition that keeps most of all the positives wins, and then the highest in the forest.
    fn best_condition(&self, cover: &Bits, waiting: &Bits) -> Option<PredicateId> {
        let (wanted, unwanted, positives) = (cover & waiting, cover & &self.negatives, cover & &self.positives);
        let purity = |good: usize, bad: usize| (good as f64 / (good + bad) as f64).log2();
        let before = purity(wanted.count(), unwanted.count());
        let scored = self.extensions.iter().enumerate().filter_map(|(id, extension)| {
            let (good, bad) = (extension.count_and(&wanted), extension.count_and(&unwanted));
            let gain = good as f64 * (purity(good, bad) - before);
            let breadth = (extension.count_and(&positives), self.theory.predicates[id].descendants.count());
            (good > 0 && gain > 1e-9).then_some((gain, breadth, id))
        });
        scored.rev().max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(.., id)| id)
    }

    fn cover(&self, body: &Bits) -> Bits {
        body.ones().fold(Bits::all(self.positives.len()), |cover, id| &cover & &self.extensions[id])
    }

    fn is_sound(&self, body: &Bits) -> bool {
        self.cover(body).count_and(&self.negatives) == 0
    }

    /// The positive examples that no rule covers yet.
    fn waiting(&self) -> Bits {
        self.rules.iter().fold(self.positives.clone(), |waiting, rule| waiting.without(&self.cover(&rule.body)))
    }

    fn gain(&self, body: &Bits) -> usize {
        self.cover(body).count_and(&self.waiting())
    }
}
