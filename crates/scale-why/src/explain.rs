//! Classification with its reasons.

use rustc_hash::FxHashSet;
use scale_core::{Bits, World};

use crate::clause::{Literal, Operand, Test};
use crate::deduction::{Prover, Step, UNBOUND};
use crate::{Case, Knowledge, Rule, Theory};

/// An object's classes, and why.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The classes.
    pub classes: Bits,
    /// One reason for each class. There is none when the default class holds only because nothing else does.
    pub reasons: Vec<Reason>,
    /// The processes and states that the causal model predicts, which shows how far the other mechanisms got.
    pub predicted: Vec<String>,
}

/// How much of a reason examples have borne out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    /// A learned rule, through operationalisations that have been seen.
    Learned,
    /// A learned rule, through an operationalisation that only the theory vouches for.
    NewOperationalisation,
    /// A causal path that no example has followed yet.
    NewPath,
}

/// Why one class holds.
#[derive(Clone, Debug)]
pub struct Reason {
    /// The rule that concludes it.
    pub rule: Rule,
    /// Where the rule comes from.
    pub ground: Ground,
    /// The causal path behind the rule, unless it was induced.
    pub cause: Option<String>,
    /// The proof of each of its conditions.
    pub proofs: Vec<Proof>,
}

/// Something that holds, and what makes it hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// The claim, with the objects' names.
    pub claim: String,
    /// Nothing for an observation, or for a claim that was proved earlier in the same reason.
    pub because: Vec<Proof>,
}

impl Knowledge {
    /// Classifies with the rules, and falls back on causal reasoning when none of them applies.
    pub fn explain(&self, theory: &Theory, world: &World, case: &Case) -> Explanation {
        let seen = case.deduction.provable(self.forest.known());
        let ground = |rule: &Rule| if rule.covers(&seen) { Ground::Learned } else { Ground::NewOperationalisation };
        let mut fired: Vec<_> = self.rules.iter().filter(|r| r.covers(case.truths())).map(|r| (ground(r), r)).collect();
        if fired.is_empty() {
            let paths = theory.abduce(case.truths()).filter(|path| self.untried.contains(path));
            fired.extend(paths.map(|path| (Ground::NewPath, &theory.paths[path].rule)));
        }
        let classes = theory.settle(Bits::from_rows(theory.classes.len(), fired.iter().map(|(_, rule)| rule.class)));
        let best = |class| fired.iter().filter(|(_, rule)| rule.class == class).min_by_key(|(ground, _)| *ground);
        let reason = |&(ground, rule): &(Ground, &Rule)| {
            let mut writer =
                Writer { theory, world, prover: Prover::new(theory, world), case, shown: FxHashSet::default() };
            let proofs = rule.body.ones().map(|goal| writer.prove(goal)).collect();
            let cause = theory.justification(rule).map(|path| theory.describe_path(path));
            Reason { rule: rule.clone(), ground, cause, proofs }
        };
        let reasons = classes.ones().filter_map(best).map(reason).collect();
        Explanation { classes, reasons, predicted: theory.predict(case.truths()).into_iter().map(Into::into).collect() }
    }
}

/// Writes out the first proof of each goal.
struct Writer<'a> {
    theory: &'a Theory,
    world: &'a World,
    prover: Prover<'a>,
    case: &'a Case,
    shown: FxHashSet<usize>,
}

impl Writer<'_> {
    fn prove(&mut self, goal: usize) -> Proof {
        let step = self.case.deduction.steps.iter().find(|step| step.goal == goal).expect("a true goal has a step");
        let clause = &self.theory.clauses[step.clause];
        let head = &self.theory.predicates[clause.head];
        let args: Vec<String> = step.binding[..head.arity].iter().map(|&o| self.world.name(o).to_string()).collect();
        let mut premises = step.premises.iter();
        let body = if self.shown.insert(goal) { &clause.body[..] } else { &[] };
        let because = body.iter().map(|literal| match literal {
            Literal { test: Test::Defined(..), negated: false } => self.prove(*premises.next().expect("one a premise")),
            _ => Proof { claim: self.observation(literal, step), because: Vec::new() },
        });
        Proof { claim: format!("{}({})", head.name, args.join(", ")), because: because.collect() }
    }

    /// A literal on its objects, followed by the number that was compared.
    fn observation(&self, literal: &Literal, step: &Step) -> String {
        let name = |at: usize| match step.binding[at] {
            UNBOUND => "_".to_string(),
            object => self.world.name(object).to_string(),
        };
        let claim = self.theory.write_literal(literal, &name);
        let value = match &literal.test {
            Test::Compare(left @ Operand::Attribute(..), operator, _) if operator.orders() && !literal.negated => {
                self.prover.value(left, self.world.scene_of(self.case.object), &step.binding)
            }
            _ => None,
        };
        value.map_or(claim.clone(), |value| format!("{claim}, being {value}"))
    }
}
