//! What can be said of a concept's arguments through one other predicate: its mappings, quantified or not.

use itertools::Itertools;
use scale_core::{Domain, Feature, Predicate, Quantified, Quantity, Var};

use crate::{Level, Proposal};

/// The most mappings of one predicate that are offered at one level.
const MOST_MAPPINGS: usize = 120;

/// A predicate that may serve as an input.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The predicate.
    pub predicate: Predicate,
    /// What each of its places takes.
    pub domains: Vec<Domain>,
    /// Pairs of places that can be exchanged without changing its answers. Only one order of each is offered.
    pub symmetries: Vec<(usize, usize)>,
    /// The bits that it costs beyond a plain test.
    pub bits: f64,
}

impl Signature {
    /// Its features at one level for a concept whose arguments range over `args`. Quantifying over a new variable is
    /// offered for each sign of the body that `affordable` allows.
    pub fn proposals(&self, args: &[Domain], level: Level, affordable: &dyn Fn(&Quantified) -> bool) -> Vec<Proposal> {
        let atom = |vars: &[Var]| Feature::atom(self.predicate.clone(), vars.iter().copied());
        let plain = |bits: f64| move |vars: Vec<Var>| Proposal::Feature(atom(&vars), self.bits + bits);
        let quantified = |signs: &'static [bool]| {
            let mappings = self.mappings(args, 1, false).into_iter().cartesian_product(signs);
            mappings.map(|(vars, &sign)| self.quantified(&vars, atom(&vars), sign)).filter(|q| affordable(q))
        };
        match level {
            Level::Direct => {
                self.mappings(args, 0, false).into_iter().map(plain(0.0)).chain(self.counted(args, 4..=5)).collect()
            }
            Level::Quantified => {
                let exists = |q: Quantified| {
                    let bits = self.bits + if q.sign { 3.0 } else { 3.8 };
                    Proposal::Feature(Feature::Exists(q.into()), bits)
                };
                self.mappings(args, 0, true)
                    .into_iter()
                    .map(plain(2.5))
                    .chain(quantified(&[true, false]).map(exists))
                    .collect()
            }
            Level::Derived => {
                let count = |q: Quantified| Proposal::Scale(vec![(1, Quantity::Count(q.into()))], self.bits + 3.5);
                quantified(&[true]).map(count).chain(self.counted(args, 3..=3)).collect()
            }
        }
    }

    fn quantified(&self, vars: &[Var], body: Feature, sign: bool) -> Quantified {
        let locals = vars.iter().zip(&self.domains).filter(|(var, _)| matches!(var, Var::Local(_)));
        Quantified { locals: locals.map(|(_, domain)| domain.clone()).collect(), body, sign }
    }

    /// The number of mappings under which it holds, for concepts with this many arguments.
    fn counted(&self, args: &[Domain], arities: std::ops::RangeInclusive<usize>) -> Option<Proposal> {
        let fits = |at: &usize| self.domains.iter().all(|domain| domain.meets(&args[*at]));
        let among: Vec<Var> = (0..args.len()).filter(fits).map(|at| Var::Arg(at as u8)).collect();
        let arity = self.domains.len() as u8;
        (arities.contains(&args.len()) && (1..among.len().min(4)).contains(&self.domains.len())).then(|| {
            let body = Feature::atom(self.predicate.clone(), (0..arity).map(Var::Arg)).into();
            Proposal::Scale(vec![(1, Quantity::Mappings { body, arity, among })], self.bits + 1.5)
        })
    }

    /// The ways to fill its places from the arguments and `locals` new variables: with some argument used twice, or none.
    fn mappings(&self, args: &[Domain], locals: u8, repeats: bool) -> Vec<Vec<Var>> {
        let arity = self.domains.len();
        if repeats && (arity > 3 || args.len() > 3)
            || locals > 0 && arity > 4
            || !repeats && arity > args.len() + usize::from(locals)
        {
            return Vec::new();
        }
        let fillers = |domain: &Domain| {
            let fitting = (0..).zip(args).filter(|(_, arg)| domain.meets(arg)).map(|(at, _)| Var::Arg(at));
            fitting.chain((0..locals).map(Var::Local)).collect::<Vec<_>>()
        };
        let all = self.domains.iter().map(fillers).multi_cartesian_product().filter(|vars| {
            vars.iter().all_unique() != repeats
                && (locals == 0 || vars.contains(&Var::Local(0)))
                && self.symmetries.iter().all(|&(a, b)| vars[a] <= vars[b])
        });
        let all: Vec<_> = all.take(MOST_MAPPINGS + 1).collect();
        if all.len() > MOST_MAPPINGS { Vec::new() } else { all }
    }
}
