//! Quantifiers and counts on listed frames: by joins where facts confine the variable, else by sweeping.

use std::sync::Arc;

use scale_core::{Bits, Domain, Feature, Quantified, Tuples};

use crate::columns::Context;
use crate::frame::{Frame, Rows, Sweep};

/// The most blocks in one sweep.
pub(crate) const SWEPT_AT_ONCE: usize = 1 << 15;
/// The most rows that a join holds before its input is halved.
const JOINED_AT_ONCE: usize = 1 << 22;

impl Context<'_> {
    pub fn exists(self, frame: &mut Frame, quantified: &Quantified) -> Bits {
        match self.shared_sweep(frame, quantified) {
            Some((sweep, witnesses)) => sweep.any(&witnesses),
            None => Bits::from_slice(&self.count_alone(frame.tuples(), quantified), |&count| count > 0),
        }
    }

    pub fn count(self, frame: &mut Frame, quantified: &Quantified) -> Vec<i64> {
        match self.shared_sweep(frame, quantified) {
            Some((sweep, witnesses)) => counts(&sweep, &witnesses),
            None => self.count_alone(frame.tuples(), quantified),
        }
    }

    /// The witnesses on the sweep that the frame keeps for all its quantifiers, if that is the way to find them.
    fn shared_sweep(self, frame: &mut Frame, quantified: &Quantified) -> Option<(Arc<Sweep>, Bits)> {
        let ([domain], Rows::Listed(tuples, kept)) = (quantified.locals.as_slice(), &mut frame.rows) else {
            return None;
        };
        let body = quantified.opened(tuples.arity());
        let joined = [true, false].into_iter().any(|sign| self.confined(&body, sign) >> tuples.arity() == 1);
        if joined || kept.is_none() && Sweep::size(self.world, tuples) > SWEPT_AT_ONCE {
            return None;
        }
        let swept = kept.get_or_insert_with(|| Box::new(Frame::swept(self.world, tuples.clone())));
        Some((swept.sweep()?.clone(), self.witnesses(swept, domain, &body, quantified.sign)))
    }

    /// The rows of a swept frame whose object is in `domain` and on which `body` equals `sign`.
    pub fn witnesses(self, swept: &mut Frame, domain: &Domain, body: &Feature, sign: bool) -> Bits {
        let sweep = swept.sweep().expect("the frame sweeps").clone();
        self.swept_members(&sweep, domain).where_is(&self.column(swept, body), sign)
    }

    fn count_alone(self, tuples: &Tuples, quantified: &Quantified) -> Vec<i64> {
        let (arity, sign) = (tuples.arity(), quantified.sign);
        let body = quantified.opened(arity);
        if arity > 0
            && body.args() & crate::join::below(arity) == 0
            && tuples.scenes.windows(2).any(|pair| pair[0] == pair[1])
        {
            // It reads no argument, so one row of each scene will do.
            let (scenes, copies) = distinct(tuples, 0);
            let found = self.count_alone(&scenes, quantified);
            return copies.iter().map(|&row| found[row as usize]).collect();
        }
        let all_confined =
            |sign| (self.confined(&body, sign) >> arity).count_ones() as usize == quantified.locals.len();
        if all_confined(sign) {
            return self.count_joined(tuples, &body, sign, &quantified.locals);
        }
        if all_confined(!sign) {
            let others = self.count_joined(tuples, &body, !sign, &quantified.locals);
            return self.bindings(tuples, &quantified.locals).into_iter().zip(others).map(|(all, n)| all - n).collect();
        }
        let (distinct, copies) = distinct(tuples, body.args());
        let found = match quantified.locals.as_slice() {
            [domain] => (self.sweeps(&distinct))
                .flat_map(|(_, mut swept)| {
                    let witnesses = self.witnesses(&mut swept, domain, &body, sign);
                    counts(swept.sweep().expect("the frame sweeps"), &witnesses)
                })
                .collect(),
            locals => self.count_joined(&distinct, &body, sign, locals),
        };
        copies.iter().map(|&row| found[row as usize]).collect()
    }

    fn count_joined(self, tuples: &Tuples, body: &Feature, sign: bool, locals: &[Domain]) -> Vec<i64> {
        let limit = if tuples.len() > 1 { JOINED_AT_ONCE } else { usize::MAX };
        let Some(solutions) = self.solve(body, sign, tuples, locals, limit) else {
            let rows: Vec<u32> = (0..tuples.len() as u32).collect();
            let halves = rows.chunks(rows.len().div_ceil(2));
            return halves.flat_map(|half| self.count_joined(&tuples.pick(half), body, sign, locals)).collect();
        };
        let mut counts = vec![0; tuples.len()];
        solutions.parents.iter().for_each(|&parent| counts[parent as usize] += 1);
        counts
    }

    /// For each row, the number of ways to bind variables of these domains.
    fn bindings(self, tuples: &Tuples, domains: &[Domain]) -> Vec<i64> {
        let members: Vec<_> = domains.iter().map(|domain| self.members(domain)).collect();
        let mut by_scene = vec![None; self.world.scene_count()];
        let size = |set: &Option<Arc<Bits>>, scene| {
            self.world.objects(scene).filter(|&o| set.as_ref().is_none_or(|set| set.get(o as usize))).count() as i64
        };
        let ways = |scene| members.iter().fold(1i64, |ways, set| ways.saturating_mul(size(set, scene)));
        tuples.scenes.iter().map(|&scene| *by_scene[scene as usize].get_or_insert_with(|| ways(scene))).collect()
    }

    /// Sweeps of bounded size over consecutive rows, each with the number of its first row.
    pub fn sweeps(self, tuples: &Tuples) -> impl Iterator<Item = (u32, Frame)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (first, mut blocks) = (next, 0);
            while (next as usize) < tuples.len() && blocks < SWEPT_AT_ONCE {
                blocks += self.world.objects(tuples.scenes[next as usize]).len().div_ceil(64);
                next += 1;
            }
            (next > first).then(|| (first, Frame::swept(self.world, tuples.pick(&(first..next).collect::<Vec<_>>()))))
        })
    }
}

fn counts(sweep: &Sweep, witnesses: &Bits) -> Vec<i64> {
    let mut counts = vec![0; sweep.tuples.len()];
    sweep.owners.iter().zip(witnesses.words()).for_each(|(&row, w)| counts[row as usize] += i64::from(w.count_ones()));
    counts
}

/// One row for each combination of scene and the variables in `args`, and which of them each given row is.
fn distinct(tuples: &Tuples, args: u64) -> (Tuples, Vec<u32>) {
    let read = tuples.places.iter().enumerate().filter(|(at, _)| args >> at & 1 == 1).map(|(_, place)| place.clone());
    let keys = Tuples { scenes: tuples.scenes.clone(), places: read.collect() };
    let mut order: Vec<u32> = (0..tuples.len() as u32).collect();
    order.sort_by(|&a, &b| keys.compare(a as usize, b as usize));
    let (mut firsts, mut copies) = (Vec::new(), vec![0; tuples.len()]);
    for run in order.chunk_by(|&a, &b| keys.compare(a as usize, b as usize).is_eq()) {
        run.iter().for_each(|&row| copies[row as usize] = firsts.len() as u32);
        firsts.push(run[0]);
    }
    (tuples.pick(&firsts), copies)
}
