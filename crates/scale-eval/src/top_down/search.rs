//! Searches for bindings of quantified variables, and for paths.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use itertools::Either;
use rustc_hash::FxHashMap;
use scale_core::{Atom, Definition, Domain, Feature, ObjectId, Predicate, Quantified, SceneId, Value, World};
use smallvec::smallvec;

use super::narrow::{Candidates, Narrower};
use super::{Binding, Objects, TopDown, UNBOUND};

/// How many concepts down to look for a reason to abandon a partial binding.
const LOOKAHEAD: u8 = 3;

/// How many objects' reaches are remembered.
const MAX_REACHES: usize = 1 << 10;

/// Is given each binding that counts, and says whether to stop.
type Visit<'v> = &'v mut dyn FnMut(&[ObjectId]) -> bool;

impl TopDown<'_> {
    /// Visits the bindings that count, and says whether the visitor stopped.
    pub(super) fn search(&mut self, quantified: &Quantified, at: Binding, visit: Visit) -> bool {
        let mut locals: Objects = smallvec![UNBOUND; quantified.locals.len()];
        self.extend(quantified, at, &mut locals, visit)
    }

    /// Binds the open variable that has the fewest candidates, then the others.
    fn extend(&mut self, quantified: &Quantified, outer: Binding, locals: &mut Objects, visit: Visit) -> bool {
        let (at, Quantified { body, sign, .. }) = (Binding { locals, ..outer }, quantified);
        if !locals.contains(&UNBOUND) {
            return self.test(body, at) == *sign && visit(locals);
        }
        if self.is_refuted(body, *sign, at, LOOKAHEAD) {
            return false;
        }
        let narrowed = Narrower::new(self.world, self.network, at.scene).locals(body, *sign, at);
        let open = narrowed.into_iter().enumerate().filter(|(local, _)| locals[*local] == UNBOUND);
        let fewest = open.min_by_key(|(_, candidates)| candidates.as_ref().map_or(usize::MAX, |some| some.len()));
        let Some((local, candidates)) = fewest else { return false };
        for object in self.members(&quantified.locals[local], outer.scene, candidates) {
            locals[local] = object;
            if self.extend(quantified, outer, locals, visit) {
                return true;
            }
        }
        locals[local] = UNBOUND;
        false
    }

    /// Whether what is bound so far already keeps `feature` from equalling `sign`.
    fn is_refuted(&mut self, feature: &Feature, sign: bool, at: Binding, lookahead: u8) -> bool {
        let mut complete = true;
        feature.each_var(&mut |var| complete &= at.object(var) != UNBOUND);
        if complete {
            return self.test(feature, at) != sign;
        }
        let Feature::Holds(atom @ Atom { predicate: Predicate::Concept(id), .. }) = feature else { return false };
        let Some(args) = at.fill(self.world, atom) else { return sign };
        if let (Definition::Unit(unit), 1..) = (&self.network[*id].definition, lookahead) {
            for (required, value) in unit.required(sign) {
                if self.is_refuted(required, value, Binding::new(at.scene, &args), lookahead - 1) {
                    return true;
                }
            }
        }
        false
    }

    /// Each object that one or more steps lead to, with the object before it on a shortest path.
    pub(super) fn reach(&mut self, step: &Predicate, from: ObjectId) -> Arc<FxHashMap<ObjectId, ObjectId>> {
        let key = (step.clone(), from);
        if let Some(known) = self.reaches.get(&key) {
            return known.clone();
        }
        let scene = self.world.scene_of(from);
        let (mut previous, mut queue) = (FxHashMap::default(), VecDeque::from([from]));
        while let Some(here) = queue.pop_front() {
            let candidates = Narrower::new(self.world, self.network, scene).successors(step, here);
            for next in self.members(&Domain::Anything, scene, candidates) {
                if let Entry::Vacant(entry) = previous.entry(next)
                    && self.predicate(step, scene, smallvec![here, next])
                {
                    entry.insert(here);
                    queue.push_back(next);
                }
            }
        }
        if self.reaches.len() == MAX_REACHES {
            self.reaches.clear();
        }
        self.reaches.entry(key).or_insert(Arc::new(previous)).clone()
    }

    /// The objects on a shortest path of one or more steps, both ends included.
    pub(crate) fn path(&mut self, step: &Predicate, from: ObjectId, to: ObjectId) -> Option<Vec<ObjectId>> {
        let previous = self.reach(step, from);
        let mut path = vec![to, *previous.get(&to)?];
        while let Some(last) = path.last().filter(|&&last| last != from) {
            path.push(previous[last]);
        }
        path.reverse();
        Some(path)
    }
}

impl<'a> TopDown<'a> {
    /// The candidates that are in a domain.
    pub(crate) fn members(
        &self,
        domain: &Domain,
        scene: SceneId,
        candidates: Candidates,
    ) -> impl Iterator<Item = ObjectId> + use<'a> {
        let (declared, anything) = (self.world.declared(), *domain == Domain::Anything);
        let typed = if let Domain::Type(name) = domain {
            let types = self.world.attributes().get(World::TYPE);
            Some(types.and_then(|types| Some((types, types.encode(&Value::Text(name.clone()))?))))
        } else {
            None
        };
        let objects =
            candidates.map_or(Either::Left(self.world.objects(scene)), |some| Either::Right(some.into_iter()));
        objects.filter(move |&object| match typed {
            Some(wanted) => wanted.is_some_and(|(types, code)| types.code(object) == code),
            None => anything || declared.get(object as usize),
        })
    }
}
