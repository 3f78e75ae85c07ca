//! Tables of variable bindings.

use crate::{ObjectId, SceneId};

/// Rows that each bind the same variables to objects of one scene, stored by columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tuples {
    /// The scene of each row.
    pub scenes: Vec<SceneId>,
    /// For each variable, its object in each row.
    pub places: Vec<Vec<ObjectId>>,
}

impl Tuples {
    /// No rows, of `arity` variables.
    pub fn new(arity: usize) -> Tuples {
        Tuples { scenes: Vec::new(), places: vec![Vec::new(); arity] }
    }

    /// Just one row.
    pub fn one(scene: SceneId, args: &[ObjectId]) -> Tuples {
        Tuples { scenes: vec![scene], places: args.iter().map(|&object| vec![object]).collect() }
    }

    /// The number of variables.
    #[inline]
    pub fn arity(&self) -> usize {
        self.places.len()
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.scenes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.scenes.is_empty()
    }

    /// Adds a row.
    pub fn push(&mut self, scene: SceneId, args: &[ObjectId]) {
        debug_assert_eq!(args.len(), self.arity());
        self.scenes.push(scene);
        self.places.iter_mut().zip(args).for_each(|(place, &object)| place.push(object));
    }

    /// The objects of one row.
    pub fn args(&self, row: usize) -> Vec<ObjectId> {
        self.places.iter().map(|place| place[row]).collect()
    }

    /// The given rows, in the given order.
    pub fn pick(&self, rows: &[u32]) -> Tuples {
        let pick = |column: &Vec<u32>| rows.iter().map(|&row| column[row as usize]).collect();
        Tuples { scenes: pick(&self.scenes), places: self.places.iter().map(pick).collect() }
    }

    /// Orders two rows by scene, then by each variable.
    pub fn compare(&self, a: usize, b: usize) -> std::cmp::Ordering {
        let mut orders = std::iter::once(&self.scenes).chain(&self.places).map(|column| column[a].cmp(&column[b]));
        orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
    }
}
