//! Sums and comparisons, as people write them.

use itertools::Itertools;
use scale_core::{Comparison, Number, Quantity};

use crate::logic::Logic;
use crate::phrase::{Phrase, Scope};

impl Scope<'_> {
    pub fn compare(&self, sum: &[(i64, Quantity)], comparison: Comparison, bound: Number) -> Phrase {
        let worded = match (sum, bound) {
            ([(1, quantity @ (Quantity::Count(_) | Quantity::Mappings { .. }))], Number::Whole(bound)) => {
                self.counted(quantity, comparison, bound)
            }
            ([(1, Quantity::Distance(a, b))], Number::Whole(0)) if comparison != Comparison::AtLeast => {
                Some(Phrase::equation(&self.property(a), &self.property(b)))
            }
            (_, Number::Whole(bound)) => self.truths(sum, comparison, bound.into()),
            _ => None,
        };
        worded.unwrap_or_else(|| Phrase::plain(self.inequality(sum, comparison, bound)))
    }

    /// "for at least 2 square B: …"
    fn counted(&self, quantity: &Quantity, comparison: Comparison, bound: i64) -> Option<Phrase> {
        let range = self.range(quantity)?;
        let every = match quantity {
            Quantity::Mappings { arity, among, .. } => (1..=among.len() as i64).rev().take((*arity).into()).product(),
            _ => i64::MAX,
        };
        let both = |holds, fails| (format!("for {holds} {bound}"), format!("for {fails} {bound}"));
        let (holds, fails) = match (comparison, bound) {
            (Comparison::AtLeast, 1) => ("for some".into(), "for no".into()),
            (Comparison::AtMost | Comparison::Equal, 0) => ("for no".into(), "for some".into()),
            (Comparison::AtLeast | Comparison::Equal, _) if bound == every => ("for all".into(), "not for all".into()),
            (Comparison::AtLeast, _) => both("at least", "fewer than"),
            (Comparison::AtMost, _) => both("at most", "more than"),
            (Comparison::Equal, _) => both("exactly", "other than"),
        };
        Some(Phrase::quantified(format!("{holds} {range}"), format!("{fails} {range}")))
    }

    /// What a count runs over, and what it asks.
    fn range(&self, quantity: &Quantity) -> Option<String> {
        match quantity {
            Quantity::Count(quantified) => {
                let (variables, body) = self.quantify(quantified);
                Some(format!("{variables}: {}", body.text()))
            }
            Quantity::Mappings { body, arity, among } => {
                let among = among.iter().map(|&var| self.var(var)).join(",");
                let (mut scope, args) = self.fresh(usize::from(*arity));
                scope.args = args;
                let variables = if *arity == 1 { scope.args.concat() } else { format!("({})", scope.args.join(",")) };
                Some(format!("{variables} among {among}: {}", scope.feature(body).text()))
            }
            _ => None,
        }
    }

    /// A sum of nothing but truths, as logic or as "exactly 2 of …".
    fn truths(&self, sum: &[(i64, Quantity)], comparison: Comparison, bound: i128) -> Option<Phrase> {
        let truth = |(weight, quantity): &(i64, Quantity)| match quantity {
            Quantity::Truth(feature) => Some((i128::from(*weight), self.feature(feature))),
            _ => None,
        };
        let parts: Vec<(i128, Phrase)> = sum.iter().map(truth).collect::<Option<_>>()?;
        match comparison {
            Comparison::AtLeast => Some(Logic::threshold(parts, bound)),
            Comparison::AtMost => Some(Logic::threshold(parts, bound + 1).signed(false)),
            Comparison::Equal => parts.iter().all(|part| part.0.abs() == 1).then(|| {
                let count = bound + parts.iter().filter(|part| part.0 < 0).count() as i128;
                let list = parts.into_iter().map(|(weight, part)| part.signed(weight > 0).operand()).join(", ");
                Phrase::test(format!("exactly {count} of ({list})"), format!("not exactly {count} of ({list})"))
            }),
        }
    }

    /// The sum with its positive terms first, and with the negative ones on the other side if the bound is zero.
    fn inequality(&self, sum: &[(i64, Quantity)], comparison: Comparison, bound: Number) -> String {
        let mixed = sum.iter().any(|term| term.0 > 0) && sum.iter().any(|term| term.0 < 0);
        let flip = if mixed { bound < 0.into() } else { sum.iter().any(|term| term.0 < 0) };
        let bound = if flip { Number::Whole(0).add_scaled(-1, bound) } else { bound };
        let term = |(weight, q): &(i64, Quantity)| (i128::from(*weight) * if flip { -1 } else { 1 }, self.quantity(q));
        let (plus, minus): (Vec<_>, Vec<_>) = sum.iter().map(term).partition(|term| term.0 > 0);
        let (sign, mirrored) = match (comparison, flip) {
            (Comparison::Equal, _) => ("=", "="),
            (Comparison::AtLeast, false) | (Comparison::AtMost, true) => ("≥", "≤"),
            _ => ("≤", "≥"),
        };
        let other_side = || added(minus.iter().map(|(weight, text)| (-weight, text.clone())));
        // The least positive float stands for "more than zero".
        let barely = bound > 0.into() && bound.to_f64() <= f64::MIN_POSITIVE;
        match sign {
            "≥" if barely && mixed => format!("{} < {}", other_side(), added(plus)),
            "≥" if barely => format!("{} > 0", added(plus)),
            "≥" if mixed && bound == 0.into() => format!("{} {mirrored} {}", other_side(), added(plus)),
            _ if mixed && bound == 0.into() => format!("{} {sign} {}", added(plus), other_side()),
            _ => format!("{} {sign} {}", added(plus.into_iter().chain(minus)), number_text(bound)),
        }
    }

    pub fn quantity(&self, quantity: &Quantity) -> String {
        match quantity {
            Quantity::Number(property) => self.property(property),
            Quantity::Distance(a, b) => format!("|{} − {}|", self.property(a), self.property(b)),
            Quantity::Truth(feature) => format!("[{}]", self.feature(feature).text()),
            Quantity::Count(_) | Quantity::Mappings { .. } => {
                format!("count({})", self.range(quantity).unwrap_or_default())
            }
        }
    }
}

/// `2·a + b − c`
pub(crate) fn added(terms: impl IntoIterator<Item = (i128, String)>) -> String {
    let mut sum = String::new();
    for (weight, term) in terms {
        sum += match (sum.is_empty(), weight < 0) {
            (true, false) => "",
            (true, true) => "−",
            (false, false) => " + ",
            (false, true) => " − ",
        };
        sum += &if weight.abs() == 1 { term } else { format!("{}·{term}", weight.abs()) };
    }
    if sum.is_empty() { "0".into() } else { sum }
}

fn number_text(number: Number) -> String {
    match number {
        Number::Whole(n) => n.to_string(),
        Number::Real(x) => format!("{x:?}"),
    }
}
