//! What can be told of a feature from definitions alone, to choose how to evaluate it.

use scale_core::{ConceptId, Definition, Feature, Predicate, Property, Unit, Var};

use crate::columns::{Context, with_stack};
use crate::frame::Frame;

/// A feature with the value that it must have.
pub(crate) type Goal = (Feature, bool);

/// How many concepts deep a conjunction is opened in search of guards and joins.
const OPENED_DEPTH: usize = 6;

/// What is known of a concept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// It gives the same answers in every scene.
    uniform: bool,
    /// Some quantifier lies beneath it.
    quantifies: bool,
    /// Its layer.
    depth: u32,
    /// The arguments that facts confine when it is false, and when it is true.
    confined: [u64; 2],
}

impl Context<'_> {
    fn summary(self, id: ConceptId) -> Summary {
        self.tables.summaries.get_or_init(&id, || {
            with_stack(|| {
                let definition = &self.network[id].definition;
                let small = matches!(definition, Definition::Unit(_) | Definition::Choice(_));
                Summary {
                    uniform: small && definition.features().all(|feature| self.is_uniform(feature)),
                    quantifies: !small || definition.features().any(|feature| self.quantifies(feature)),
                    depth: 1 + definition.features().map(|feature| self.depth(feature)).max().unwrap_or(0),
                    confined: [false, true].map(|answer| match definition {
                        Definition::Unit(unit) => self.confined_by_unit(unit, answer),
                        _ => 0,
                    }),
                }
            })
        })
    }

    /// Whether a feature gives the same answers in every scene, object for object.
    pub fn is_uniform(self, feature: &Feature) -> bool {
        let Some(alike) = self.tables.alike(self.world) else { return false };
        let mut uniform = true;
        feature.walk(&mut |part| {
            uniform &= match part {
                Feature::Holds(atom) => {
                    (alike.names || atom.terms.iter().all(|term| term.var().is_some()))
                        && atom.predicate.concept().is_some_and(|id| self.summary(id).uniform)
                }
                Feature::Same(Property::Identity(_), Property::Identity(_)) => true,
                _ => part.properties().into_iter().all(|property| alike.has(property)),
            };
        });
        uniform
    }

    /// The layer of the deepest concept that a feature reads, or zero.
    pub fn depth(self, feature: &Feature) -> u32 {
        let mut depth = 0;
        feature.each_concept(&mut |id| depth = depth.max(self.summary(id).depth));
        depth
    }

    pub fn quantifies(self, feature: &Feature) -> bool {
        let mut found = false;
        feature.walk(&mut |part| {
            found |= match part {
                Feature::Holds(atom) => atom.predicate.concept().is_some_and(|id| self.summary(id).quantifies),
                _ => is_quantifier(part),
            };
        });
        found
    }

    /// Whether, on a swept frame, a feature is dear enough to be asked only where it matters.
    pub fn is_costly(self, frame: &Frame, feature: &Feature) -> bool {
        let args = feature.args();
        if args >> (frame.arity() - 1) == 0 || args.count_ones() < 2 || !self.quantifies(feature) {
            return false;
        }
        let direct = |feature: &Feature| is_quantifier(feature) && feature.args().count_ones() >= 2;
        let wrapper = self.unit_of(feature).is_some_and(|(unit, _)| unit.inputs.iter().any(|i| direct(&i.feature)));
        let dear = direct(feature) || wrapper || (args.count_ones() == 2 && !self.has_pair_tables(frame));
        dear && !frame.cache.contains_key(feature) && !self.is_uniform(feature) && !self.has_table(frame, feature)
    }

    /// Whether a concept's atom quantifies for each pair of objects, with nothing to rule most pairs out first.
    pub fn is_dense(self, feature: &Feature) -> bool {
        let dense = |feature: &Feature| {
            let open = self.confined(feature, true) == 0 && self.guards(feature).is_empty();
            is_quantifier(feature) && feature.args().count_ones() >= 2 && open && !self.is_uniform(feature)
        };
        self.unit_of(feature).is_some_and(|(unit, _)| matches!(unit.inputs.as_slice(), [only] if dense(&only.feature)))
    }

    /// The arguments that can be found through facts whenever a feature equals `sign`.
    pub fn confined(self, feature: &Feature, sign: bool) -> u64 {
        match feature {
            Feature::Holds(atom) => match &atom.predicate {
                Predicate::Fact(_) | Predicate::Closure(_) if sign => feature.args(),
                Predicate::Concept(id) if atom.terms.iter().all(|term| term.var().is_some()) => {
                    let places = self.summary(*id).confined[usize::from(sign)];
                    let vars = atom.terms.iter().enumerate().filter(|(at, _)| places >> at & 1 == 1);
                    vars.fold(
                        0,
                        |mask, (_, term)| if let Some(Var::Arg(at)) = term.var() { mask | 1 << at } else { mask },
                    )
                }
                _ => 0,
            },
            Feature::Exists(quantified) if sign => {
                let arity = (u64::BITS - feature.args().leading_zeros()) as usize;
                self.confined(&quantified.opened(arity), quantified.sign) & feature.args()
            }
            _ => 0,
        }
    }

    /// An argument is confined if the unit cannot give `answer` without one of the inputs that confine it.
    fn confined_by_unit(self, unit: &Unit, answer: bool) -> u64 {
        let masks: Vec<u64> = unit.literals().map(|(feature, sign)| self.confined(feature, sign == answer)).collect();
        let some = masks.iter().fold(0, |all, mask| all | mask);
        let needed = |at: &u32| some >> at & 1 == 1 && needs_one_of(unit, answer, |input| masks[input] >> at & 1 == 1);
        (0..u64::BITS).filter(needed).fold(0, |mask, at| mask | 1 << at)
    }

    /// Opens conjunctions: adds to `exact` goals that together say the same as the given one, and to `implied` others
    /// that follow from it. A goal is opened only if `worth` says so.
    pub fn open(self, goal: Goal, worth: &dyn Fn(&Goal) -> bool, exact: &mut Vec<Goal>, implied: &mut Vec<Goal>) {
        let mut stack = vec![(goal, true, 0)];
        while let Some((goal, is_exact, depth)) = stack.pop() {
            let opened = self.unit_of(&goal.0).filter(|_| depth < OPENED_DEPTH && worth(&goal));
            let whole = opened.as_ref().is_some_and(|(unit, _)| unit.needs_all(goal.1));
            if let Some((unit, mapping)) = opened {
                let parts = unit.required(goal.1).map(|(feature, sign)| (feature.map_args(&mapping), sign));
                stack.extend(parts.map(|part| (part, is_exact && whole, depth + 1)));
            }
            let list = if is_exact { &mut *exact } else { &mut *implied };
            if !whole && !list.contains(&goal) {
                list.push(goal);
            }
        }
    }

    /// Goals without quantified variables that must be met for an existential feature to hold.
    pub fn guards(self, feature: &Feature) -> Vec<Goal> {
        let Feature::Exists(quantified) = feature else { return Vec::new() };
        let arity = (u64::BITS - feature.args().leading_zeros()) as usize;
        let (mut exact, mut implied) = (Vec::new(), Vec::new());
        let local = |goal: &Goal| goal.0.args() >> arity != 0;
        self.open((quantified.opened(arity), quantified.sign), &local, &mut exact, &mut implied);
        exact.into_iter().chain(implied).filter(|goal| !local(goal)).collect()
    }
}

fn is_quantifier(feature: &Feature) -> bool {
    match feature {
        Feature::Exists(_) => true,
        Feature::Compare(sum, ..) => sum.iter().any(|(_, quantity)| matches!(quantity, scale_core::Quantity::Count(_))),
        _ => false,
    }
}

/// Whether a unit cannot give `answer` unless one of the `chosen` inputs favours it.
pub(crate) fn needs_one_of(unit: &Unit, answer: bool, chosen: impl Fn(usize) -> bool) -> bool {
    let lost = unit.inputs.iter().enumerate().filter(|(at, _)| chosen(*at)).map(|(_, i)| i64::from(i.weight).abs());
    let lost: i64 = lost.sum();
    if answer { unit.highest_sum() - lost < unit.threshold } else { unit.lowest_sum() + lost >= unit.threshold }
}
