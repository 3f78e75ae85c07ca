//! Reads scene prototypes.

use scale_core::Name;

use super::Parser;
use super::tokens::Token;
use crate::Error;
use crate::error::Result;
use crate::prototype::{MAX_PARTS, Part, Prototype, Values};

/// The largest whole number up to which a float holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

impl Parser<'_> {
    /// `GROUP weight N: part, part.` after the keyword.
    pub(super) fn prototype(&mut self) -> Result<()> {
        let group = self.group()?;
        let weight = if self.tokens.take("weight") { self.weight()? } else { 1 };
        let parts = if self.tokens.take(":") { self.list(",", |parser| parser.part(group))? } else { Vec::new() };
        self.theory.prototypes.groups[group].push(Prototype { weight, parts });
        Ok(())
    }

    fn group(&mut self) -> Result<usize> {
        let line = self.tokens.line();
        let group = self.groups.number(self.tokens.name("the name of a group of prototypes")?, line)?;
        self.theory.prototypes.groups.resize(self.groups.names.len(), Vec::new());
        Ok(group)
    }

    fn weight(&mut self) -> Result<u32> {
        let weight =
            if let Token::Number(text) = self.tokens.peek(0) { text.parse().ok().filter(|&w| w > 0) } else { None };
        weight.ok_or_else(|| self.tokens.unexpected("a whole number above zero")).inspect(|_| self.tokens.skip())
    }

    fn part(&mut self, group: usize) -> Result<Part> {
        let line = self.tokens.line();
        if self.tokens.peek(1) != Token::Symbol("(") && self.tokens.take("with") {
            let used = self.group()?;
            self.groups.add_use(group, used, line);
            return Ok(Part::With(used));
        }
        let name = self.tokens.name("a fact, an attribute or `with`")?;
        let mut objects: Vec<Name> = self.bracketed(|parser| parser.tokens.name("an object"))?;
        if !self.tokens.take("=") {
            let arity = *self.fact_arities.entry(name.clone()).or_insert(objects.len());
            if arity != objects.len() || arity > scale_core::MAX_VARIABLES {
                return Err(Error::at(line, format!("the fact {name:?} cannot take {} arguments", objects.len())));
            }
            return Ok(Part::Fact(name, objects));
        }
        if objects.len() > 1 {
            return Err(Error::at(line, format!("the attribute {name:?} takes one object, or none for the scene's")));
        }
        Ok(Part::Attribute(name, objects.pop(), self.values()?))
    }

    /// `a | b | c`, or `low..high` in steps of the last decimal place written.
    fn values(&mut self) -> Result<Values> {
        let (Token::Number(low), Token::Symbol(".."), Token::Number(high)) =
            [0, 1, 2].map(|n| self.tokens.peek(n)).into()
        else {
            return self.list("|", |parser| parser.tokens.value()).map(Values::OneOf);
        };
        let places = |text: &str| text.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(400));
        let scale = 10f64.powi(places(low).max(places(high)) as i32);
        let steps = |text: &str| {
            let steps = (text.parse::<f64>().ok()? * scale).round();
            (steps.abs() <= EXACT && !text.contains(['e', 'E'])).then_some(steps as i64)
        };
        let Some((low, high)) = steps(low).zip(steps(high)).filter(|(low, high)| low <= high) else {
            return Err(Error::at(
                self.tokens.line(),
                "a range goes from low to high, in plain numbers of up to 15 digits",
            ));
        };
        (0..3).for_each(|_| self.tokens.skip());
        Ok(Values::Range { low, high, scale })
    }

    pub(super) fn check_prototypes(&mut self) -> Result<()> {
        let groups = &self.theory.prototypes.groups;
        self.groups.require(|group| !groups[group].is_empty(), "has no prototype")?;
        let mut sizes = vec![0; groups.len()];
        for group in self.groups.bottom_up()? {
            let size = |part: &Part| if let Part::With(used) = part { 1 + sizes[*used] } else { 1 };
            let largest = groups[group].iter().map(|prototype| prototype.parts.iter().map(size).sum()).max();
            sizes[group] = largest.unwrap_or(0).min(MAX_PARTS + 1);
        }
        self.groups.require(|group| sizes[group] <= MAX_PARTS, &format!("can have more than {MAX_PARTS} parts"))?;
        self.theory.prototypes.root = self.groups.find("scene");
        Ok(())
    }
}
