//! Numbers names as they are met, and checks how they rest on one another.

use rustc_hash::FxHashMap;
use scale_core::Name;

use crate::Error;
use crate::error::Result;

/// The most predicates, causal nodes, classes, observed names or groups of prototypes that a theory may have, of each.
pub const MAX_NAMES: usize = 4096;

/// The longest chain of definitions, of causal links or of prototypes.
pub const MAX_DEPTH: usize = 64;

/// The names of one kind.
#[derive(Default)]
pub(super) struct Names {
    pub names: Vec<Name>,
    /// The line on which each was first met.
    lines: Vec<u32>,
    numbers: FxHashMap<Name, usize>,
    /// What each rests on, with the line that says so.
    uses: Vec<Vec<(usize, u32)>>,
}

impl Names {
    pub fn number(&mut self, name: Name, line: u32) -> Result<usize> {
        if let Some(known) = self.find(&name) {
            return Ok(known);
        }
        if self.names.len() == MAX_NAMES {
            return Err(Error::at(line, format!("there are more than {MAX_NAMES} names of the same kind as {name:?}")));
        }
        self.numbers.insert(name.clone(), self.names.len());
        self.names.push(name);
        self.lines.push(line);
        self.uses.push(Vec::new());
        Ok(self.names.len() - 1)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn add_use(&mut self, user: usize, used: usize, line: u32) {
        self.uses[user].push((used, line));
    }

    /// Fails at the first mention of the first name that `is_fine` rejects.
    pub fn require(&self, is_fine: impl Fn(usize) -> bool, fault: &str) -> Result<()> {
        match (0..self.names.len()).find(|&at| !is_fine(at)) {
            Some(at) => Err(Error::at(self.lines[at], format!("{:?} {fault}", self.names[at]))),
            None => Ok(()),
        }
    }

    /// Every name, each after all that it rests on.
    pub fn bottom_up(&self) -> Result<Vec<usize>> {
        let (mut heights, mut order) = (vec![None; self.names.len()], Vec::new());
        for at in 0..self.names.len() {
            self.visit(at, &mut Vec::new(), &mut heights, &mut order)?;
        }
        Ok(order)
    }

    fn visit(
        &self,
        at: usize,
        chain: &mut Vec<usize>,
        heights: &mut [Option<usize>],
        order: &mut Vec<usize>,
    ) -> Result<usize> {
        if let Some(height) = heights[at] {
            return Ok(height);
        }
        chain.push(at);
        let mut height = 1;
        for &(used, line) in &self.uses[at] {
            if chain.contains(&used) {
                return Err(Error::at(line, format!("{:?} depends on itself", self.names[used])));
            }
            if chain.len() + heights[used].unwrap_or(1) > MAX_DEPTH {
                return Err(Error::at(line, format!("{:?} is nested more than {MAX_DEPTH} deep", self.names[used])));
            }
            height = height.max(1 + self.visit(used, chain, heights, order)?);
        }
        chain.pop();
        order.push(at);
        Ok(*heights[at].insert(height))
    }
}
