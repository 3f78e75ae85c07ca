//! Computes the column of a feature on a frame, by the cheapest route.

use std::borrow::Cow;
use std::sync::Arc;

use scale_core::{
    Atom, Bits, ConceptId, Definition, Feature, Network, ObjectId, Predicate, Term, Tuples, Unit, Var, World,
};
use smallvec::SmallVec;

use crate::frame::{Frame, Rows, Sweep, row_numbers};
use crate::tables::Tables;

/// Stands for a constant that a scene lacks.
pub(crate) const ABSENT: ObjectId = ObjectId::MAX;

/// The most rows of a swept frame that are written out at once.
const LISTED_AT_ONCE: usize = 1 << 13;

/// Which of a frame's variables fills each argument of a concept.
pub(crate) type Mapping = SmallVec<[u8; 8]>;

/// All that evaluation reads.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub world: &'a World,
    pub network: &'a Network,
    pub tables: &'a Tables,
}

/// Runs `step` with room on the stack, so that a chain of concepts may be of any depth.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, step)
}

pub(crate) fn place(var: Var) -> usize {
    match var {
        Var::Arg(at) => at.into(),
        Var::Local(_) => unreachable!("a quantifier's body is opened before it is evaluated"),
    }
}

/// The variable in each place of an atom that has no constants.
pub(crate) fn mapping(atom: &Atom) -> Option<Mapping> {
    atom.terms.iter().map(|term| term.var().map(|var| place(var) as u8)).collect()
}

impl<'a> Context<'a> {
    pub fn column(self, frame: &mut Frame, feature: &Feature) -> Arc<Bits> {
        if let Some(column) = frame.cache.get(feature) {
            return column.clone();
        }
        let column = with_stack(|| match self.borrowed(frame, feature) {
            Some(column) => column,
            None => Arc::new(self.computed(frame, feature)),
        });
        frame.cache.insert(feature.clone(), column.clone());
        column
    }

    /// The column, if it can be had from a frame with fewer variables or from a shared table.
    fn borrowed(self, frame: &mut Frame, feature: &Feature) -> Option<Arc<Bits>> {
        match &mut frame.rows {
            Rows::Listed(tuples, _) => self.listed_from_table(tuples, feature).map(Arc::new),
            Rows::Swept(sweep, listed, _) if feature.args() >> sweep.tuples.arity() == 0 => {
                Some(Arc::new(sweep.under(&self.column(listed, feature))))
            }
            Rows::Swept(..) => self.swept_from_table(frame, feature),
        }
    }

    /// The column from the feature's own definition.
    pub fn computed(self, frame: &mut Frame, feature: &Feature) -> Bits {
        if let Some((unit, mapping)) = self.unit_of(feature) {
            return self.unit(frame, unit, Some(&mapping));
        }
        if let Some(column) = self.tallied(frame, feature) {
            return column;
        }
        if let Some(sweep) = frame.sweep().cloned() {
            return self.computed_swept(frame, &sweep, feature);
        }
        match feature {
            Feature::Holds(atom) => self.atom(frame, atom),
            Feature::Exists(quantified) => self.exists(frame, quantified),
            _ => self.test(frame, feature),
        }
    }

    fn computed_swept(self, frame: &mut Frame, sweep: &Sweep, feature: &Feature) -> Bits {
        if let Some(column) = self.swept_test(sweep, feature).or_else(|| self.swept_join(sweep, feature)) {
            return column;
        }
        let mut possible = sweep.valid().clone();
        for (guard, sign) in self.guards(feature) {
            possible = possible.where_is(&self.column(frame, &guard), sign);
        }
        self.on_rows(sweep, &possible, feature)
    }

    /// The unit behind a concept's atom, and the atom's mapping.
    pub fn unit_of(self, feature: &Feature) -> Option<(&'a Unit, Mapping)> {
        let Feature::Holds(atom @ Atom { predicate: Predicate::Concept(id), .. }) = feature else { return None };
        let Definition::Unit(unit) = &self.network[*id].definition else { return None };
        Some((unit, mapping(atom)?))
    }

    pub fn unit(self, frame: &mut Frame, unit: &Unit, mapping: Option<&[u8]>) -> Bits {
        let mapped = |feature: &Feature| mapping.map_or_else(|| feature.clone(), |mapping| feature.map_args(mapping));
        let features: SmallVec<[Feature; 4]> = unit.inputs.iter().map(|input| mapped(&input.feature)).collect();
        let Some(sweep) = frame.sweep().cloned() else {
            let columns: SmallVec<[_; 4]> = features.iter().map(|feature| self.column(frame, feature)).collect();
            return unit.apply(frame.len(), &columns);
        };
        let cheap = |feature| (!self.is_costly(frame, feature)).then(|| self.column(frame, feature));
        let mut columns: Vec<Option<Arc<Bits>>> = features.iter().map(cheap).collect();
        for (at, feature) in features.iter().enumerate() {
            if columns[at].is_none() {
                let open = &undecided(unit, frame.len(), &columns) & sweep.valid();
                let few = open.count() <= 2 * sweep.owners.len() || feature.args().count_ones() > 2;
                let column =
                    if few { self.on_rows(&sweep, &open, feature).into() } else { self.column(frame, feature) };
                columns[at] = Some(column);
            }
        }
        unit.apply(frame.len(), &columns.into_iter().flatten().collect::<Vec<_>>())
    }

    /// A feature on some valid rows of a sweep, by writing them out. It is false on the others.
    pub fn on_rows(self, sweep: &Sweep, rows: &Bits, feature: &Feature) -> Bits {
        let mut column = Bits::none(rows.len());
        for chunk in row_numbers(rows).chunks(LISTED_AT_ONCE) {
            let holds = self.computed(&mut Frame::new(sweep.list(chunk).0), feature);
            holds.ones().for_each(|at| column.insert(chunk[at] as usize));
        }
        column
    }

    fn atom(self, frame: &mut Frame, atom: &Atom) -> Bits {
        let tuples = frame.tuples().clone();
        let operands = || atom.terms.iter().map(|term| self.operand(&tuples, term)).collect::<Vec<_>>();
        match (&atom.predicate, mapping(atom)) {
            (Predicate::Fact(name), _) => match self.world.relations().get(name) {
                Some(relation) => crate::join::contained(relation, &operands(), tuples.len()),
                None => Bits::none(tuples.len()),
            },
            (Predicate::Closure(step), _) => self.reaches(step, &operands()),
            (Predicate::Concept(id), Some(mapping)) => self.chosen(frame, *id, &mapping).swap_remove(1),
            (Predicate::Chosen(id, value), Some(mapping)) => {
                let columns = self.chosen(frame, *id, &mapping);
                for (other, column) in (0..).zip(&columns) {
                    let sibling = Atom { predicate: Predicate::Chosen(*id, other), terms: atom.terms.clone() };
                    frame.cache.insert(Feature::Holds(sibling), Arc::new(column.clone()));
                }
                columns.into_iter().nth(*value as usize).unwrap_or_else(|| Bits::none(tuples.len()))
            }
            (_, None) => self.with_constants(&tuples, &atom.predicate, &operands()),
        }
    }

    /// For each answer of a concept, the rows on which it gives it.
    fn chosen(self, frame: &mut Frame, concept: ConceptId, mapping: &[u8]) -> Vec<Bits> {
        let answers = self.answers(frame, concept, mapping);
        let mut columns =
            vec![Bits::none(answers.len()); answers.iter().map(|a| a.answer as usize + 1).fold(2, usize::max)];
        answers.iter().enumerate().for_each(|(row, answer)| columns[answer.answer as usize].insert(row));
        columns
    }

    fn with_constants(self, tuples: &Tuples, predicate: &Predicate, operands: &[Cow<[ObjectId]>]) -> Bits {
        let present = row_numbers(&Bits::from_fn(tuples.len(), |row| operands.iter().all(|o| o[row] != ABSENT)));
        let bound = Tuples { scenes: tuples.scenes.clone(), places: operands.iter().map(|o| o.to_vec()).collect() };
        let atom = Feature::atom(predicate.clone(), (0..operands.len() as u8).map(Var::Arg));
        let holds = self.column(&mut Frame::new(bound.pick(&present)), &atom);
        Bits::from_rows(tuples.len(), holds.ones().map(|at| present[at] as usize))
    }

    /// The object that a term stands for in each row.
    pub fn operand<'t>(self, tuples: &'t Tuples, term: &Term) -> Cow<'t, [ObjectId]> {
        let value = match term {
            Term::Var(var) => return Cow::Borrowed(&tuples.places[place(*var)]),
            Term::Constant(value) => value,
        };
        let code = self.world.names().encode(value);
        let mut objects = Vec::with_capacity(tuples.len());
        for run in tuples.scenes.chunk_by(|a, b| a == b) {
            let object = code.and_then(|code| self.world.object_by_code(run[0], code));
            objects.extend(std::iter::repeat_n(object.unwrap_or(ABSENT), run.len()));
        }
        Cow::Owned(objects)
    }
}

/// The rows on which the inputs not yet known can still change a unit's answer.
fn undecided(unit: &Unit, len: usize, columns: &[Option<Arc<Bits>>]) -> Bits {
    let (none, all) = (Bits::none(len), Bits::all(len));
    let assuming = |favourable: bool| {
        let filled = unit.inputs.iter().zip(columns).map(|(input, column)| {
            column.as_deref().unwrap_or(if (input.weight > 0) == favourable { &all } else { &none })
        });
        unit.apply(len, &filled.collect::<Vec<_>>())
    };
    assuming(true).without(&assuming(false))
}
