//! Solves a conjunction one goal at a time: filter by what is bound, join where facts allow, else sweep.

use std::sync::Arc;

use scale_core::{Bits, Domain, Feature, Tuples, Var};

use crate::columns::{Context, place};
use crate::frame::{Frame, row_numbers};
use crate::join::below;
use crate::solutions::Solutions;
use crate::summary::Goal;

fn bits(mask: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |at| mask >> at & 1 == 1)
}

impl Context<'_> {
    /// Solves all of `goals` together.
    pub fn conjunction(self, goals: Vec<Goal>, bound: &Tuples, new: &[Domain], limit: usize) -> Option<Solutions> {
        let (mut exact, mut implied) = (Vec::new(), Vec::new());
        let worth = |(feature, sign): &Goal| {
            let (args, confined) = (feature.args(), self.confined(feature, *sign));
            args >> bound.arity() != 0 && confined != args && (args.count_ones() > 2 || confined != 0)
        };
        goals.into_iter().for_each(|goal| self.open(goal, &worth, &mut exact, &mut implied));
        let several = |goal: &&Goal| goal.1 && (goal.0.args() >> bound.arity()).count_ones() > 1;
        let guards: Vec<Goal> = exact.iter().filter(several).flat_map(|goal| self.guards(&goal.0)).collect();
        let goals = [guards, implied, exact].concat();
        let mut plan = Plan { rows: Solutions::of(bound), order: (0..bound.arity()).collect(), goals };
        let all = below(bound.arity() + new.len());
        let domains = |vars: u64| bits(vars).map(|var| new[var - bound.arity()].clone()).collect::<Vec<_>>();
        loop {
            self.filter(&mut plan);
            let open = all & !plan.bound();
            if open == 0 {
                return Some(plan.finish());
            }
            let step = match self.generator(&plan) {
                Some(at) => {
                    let (feature, sign) = plan.goals.remove(at);
                    let vars = feature.args() & open;
                    plan.order.extend(bits(vars));
                    self.solve(&plan.placed(&feature), sign, &plan.rows.tuples, &domains(vars), limit)?
                }
                None => {
                    let var = plan.next_to_sweep(open);
                    plan.order.push(var);
                    let ready = plan.take_ready();
                    self.swept(&plan.rows.tuples, &new[var - bound.arity()], &ready, limit)?
                }
            };
            plan.rows = plan.rows.then(step);
        }
    }

    /// The goal that can bind all its open variables through facts, from bound ones if possible.
    fn generator(self, plan: &Plan) -> Option<usize> {
        let bound = plan.bound();
        let rank = |(at, (feature, sign)): (usize, &Goal)| {
            let (args, open) = (feature.args(), feature.args() & !bound);
            let rank = (args & bound == 0, args.count_ones() == 1, open.count_ones(), at);
            (open & !self.confined(feature, *sign) == 0).then_some(rank)
        };
        plan.goals.iter().enumerate().filter_map(rank).min().map(|rank| rank.3)
    }

    fn filter(self, plan: &mut Plan) {
        let mut ready = plan.take_ready();
        ready.sort_by_key(|(feature, _)| self.quantifies(feature));
        for (feature, sign) in ready {
            let rows = std::mem::take(&mut plan.rows);
            let mut frame = Frame::new(rows.tuples);
            let column = self.column(&mut frame, &feature);
            let tuples = frame.tuples().clone();
            drop(frame);
            let rows = Solutions { tuples: Arc::unwrap_or_clone(tuples), parents: rows.parents };
            plan.rows = rows.keep(&Bits::all(column.len()).where_is(&column, sign));
        }
    }

    /// Extends each row by every object of a domain that meets the goals.
    pub fn swept(self, bound: &Tuples, domain: &Domain, goals: &[Goal], limit: usize) -> Option<Solutions> {
        let mut all = Solutions::extending(bound, Vec::new(), vec![Vec::new()]);
        for (first, mut frame) in self.sweeps(bound) {
            let sweep = frame.sweep().expect("the frame sweeps").clone();
            let mut rows = self.swept_members(&sweep, domain).into_owned();
            let (costly, cheap): (Vec<&Goal>, _) = goals.iter().partition(|goal| self.is_costly(&frame, &goal.0));
            for (feature, sign) in cheap {
                rows = rows.where_is(&self.column(&mut frame, feature), *sign);
            }
            for (feature, sign) in costly {
                rows = rows.where_is(&self.on_rows(&sweep, &rows, feature), *sign);
            }
            (all.parents.len() + rows.count() <= limit).then_some(())?;
            let (tuples, owners) = sweep.list(&row_numbers(&rows));
            all.append(Solutions { tuples, parents: owners.iter().map(|owner| first + owner).collect() });
        }
        Some(all)
    }
}

/// A conjunction part of the way to its solutions.
struct Plan {
    rows: Solutions,
    /// The variable in each place of the rows.
    order: Vec<usize>,
    goals: Vec<Goal>,
}

impl Plan {
    fn bound(&self) -> u64 {
        self.order.iter().fold(0, |mask, var| mask | 1 << var)
    }

    fn place_of(&self, var: usize) -> usize {
        self.order.iter().position(|&known| known == var).expect("the variable is bound")
    }

    /// A feature over the places of the rows.
    fn placed(&self, feature: &Feature) -> Feature {
        feature.rename(&|var| Var::Arg(self.place_of(place(var)) as u8))
    }

    /// Takes the goals whose variables are all bound.
    fn take_ready(&mut self) -> Vec<Goal> {
        let bound = self.bound();
        let ready = |goal: &mut Goal| goal.0.args() & !bound == 0;
        let taken: Vec<Goal> = self.goals.extract_if(.., ready).collect();
        taken.iter().map(|(feature, sign)| (self.placed(feature), *sign)).collect()
    }

    /// The open variable that lets the most goals be tested.
    fn next_to_sweep(&self, open: u64) -> usize {
        let completes = |var: usize| self.goals.iter().filter(|goal| goal.0.args() & open == 1 << var).count();
        bits(open).min_by_key(|&var| std::cmp::Reverse(completes(var))).expect("some variable is open")
    }

    fn finish(mut self) -> Solutions {
        let places: Vec<usize> = (0..self.order.len()).map(|var| self.place_of(var)).collect();
        self.rows.tuples.places = places.iter().map(|&at| std::mem::take(&mut self.rows.tuples.places[at])).collect();
        self.rows
    }
}
