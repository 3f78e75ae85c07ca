//! The shortest conjunction that fits every example, as a set cover.

use scale_core::Bits;

use crate::length::NEGATION;
use crate::{Length, Search, Sketch};

/// The most branches explored in search of a shorter cover than the greedy one.
const BRANCHES: usize = 300;

/// A literal that holds of every example with the wanted answer.
struct Keeper {
    candidate: usize,
    sign: bool,
    price: f64,
    /// The other examples, of which it fails.
    rejects: Bits,
}

impl Search<'_> {
    /// Each candidate and sign that holds of every example labelled `answer`, except at most `losses` of them.
    pub fn keepers(&self, answer: bool, losses: u32) -> impl Iterator<Item = (usize, bool)> + '_ {
        let wanted = move |split: crate::Split| if answer { split.positives } else { split.negatives };
        let all = wanted(self.all.split);
        self.splits.iter().enumerate().filter_map(move |(at, &split)| match wanted(split) {
            kept if kept + losses >= all && 2 * kept > all => Some((at, true)),
            lost if lost <= losses => Some((at, false)),
            _ => None,
        })
    }

    /// The cheapest conjunction found that holds of all examples labelled `answer`, and of as few others as it can.
    pub fn cover(&self, answer: bool) -> Sketch {
        let others = Bits::all(self.labels.len()).where_is(self.labels, !answer);
        let keeper = |(candidate, sign): (usize, bool)| {
            let length = self.candidates[candidate].length + Length::bits(if sign == answer { 0.0 } else { NEGATION });
            let rejects = others.where_is(&self.candidates[candidate].column, !sign);
            Keeper { candidate, sign, price: self.prices.of(length), rejects }
        };
        let keepers: Vec<Keeper> = self.keepers(answer, 0).map(keeper).collect();
        let mut rejectable = Bits::none(others.len());
        keepers.iter().for_each(|keeper| rejectable |= &keeper.rejects);
        let greedy = self.greedy(&keepers, others.clone());
        let mut best = (greedy.iter().map(|&at| keepers[at].price).sum(), greedy);
        if rejectable == others
            && best.1.iter().fold(others.clone(), |left, &at| left.without(&keepers[at].rejects)).count() == 0
        {
            branch(&keepers, &others, &mut (0.0, Vec::new()), &mut best, &mut { BRANCHES });
        }
        let literal = |&at: &usize| (self.candidates[keepers[at].candidate].clone(), keepers[at].sign);
        self.pruned(Sketch::rule(answer, best.1.iter().map(literal)), answer)
    }

    /// Takes the keeper that rejects the most for its price, until that stops helping.
    fn greedy(&self, keepers: &[Keeper], mut left: Bits) -> Vec<usize> {
        let mut chosen = Vec::new();
        loop {
            let worth = |at: usize| keepers[at].rejects.count_and(&left) as f64 / keepers[at].price.max(0.1);
            let best = (0..keepers.len()).rev().map(|at| (worth(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, at)) = best.filter(|best| best.0 > 0.0 && chosen.len() < 64) else { return chosen };
            left = left.without(&keepers[at].rejects);
            chosen.push(at);
        }
    }

    /// Drops literals from a rule for `answer` while that makes it cheaper.
    pub fn pruned(&self, mut rule: Sketch, answer: bool) -> Sketch {
        let len = self.labels.len();
        let wanted = Bits::all(len).where_is(self.labels, answer);
        loop {
            let narrow =
                |rows: &Bits, (c, weight): &(crate::Candidate, i32)| rows.where_is(&c.column, (*weight > 0) == answer);
            let mut after = vec![Bits::all(len)];
            rule.inputs.iter().rev().for_each(|input| after.push(narrow(&after[after.len() - 1], input)));
            let exceptions = |rows: &Bits| self.prices.exceptions((rows ^ &wanted).count());
            let (mut before, mut best) = (Bits::all(len), (exceptions(&after[rule.inputs.len()]), None));
            for (at, input) in rule.inputs.iter().enumerate() {
                let rest = &before & &after[rule.inputs.len() - 1 - at];
                let price = exceptions(&rest) - self.prices.of(input.0.length);
                if price <= best.0 {
                    best = (price, Some(at));
                }
                before = narrow(&before, input);
            }
            let Some(at) = best.1 else { return rule };
            rule = rule.without(at, answer);
        }
    }
}

/// Branch and bound: some keeper must reject the first example that is left.
fn branch(
    keepers: &[Keeper],
    left: &Bits,
    chosen: &mut (f64, Vec<usize>),
    best: &mut (f64, Vec<usize>),
    fuel: &mut usize,
) {
    let Some(row) = left.ones().next() else {
        *best = chosen.clone();
        return;
    };
    let mut options: Vec<(usize, usize)> = (0..keepers.len())
        .filter(|&at| keepers[at].rejects.get(row) && chosen.0 + keepers[at].price < best.0 - 1e-6)
        .map(|at| (keepers[at].rejects.count_and(left), at))
        .collect();
    options.sort_by_key(|&(rejected, at)| (std::cmp::Reverse(rejected), at));
    for (_, at) in options {
        if *fuel == 0 || chosen.0 + keepers[at].price >= best.0 - 1e-6 {
            continue;
        }
        *fuel -= 1;
        chosen.0 += keepers[at].price;
        chosen.1.push(at);
        branch(keepers, &left.without(&keepers[at].rejects), chosen, best, fuel);
        chosen.0 -= keepers[at].price;
        chosen.1.pop();
    }
}
