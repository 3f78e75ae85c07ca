//! Takes readings of many tuples at once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scale_core::wide::{Link, Place, Reading, Source, SourceKind, Step, Symbol, View, Way};
use scale_core::{Code, Column, ConceptId, ObjectId, Tuples, UNKNOWN, Value, World};

use super::chains::{Chains, pairs};

/// A lower concept's answer about each object: the answer's index, or in a tree the parent. A root is its own parent.
pub type Lower<'a> = &'a dyn Fn(ConceptId) -> Arc<[u32]>;

/// What some readings need to know about each object of a world.
///
/// Tables by object have one more entry, which stands for no object.
#[derive(Debug)]
pub struct Sheet {
    chains: Arc<Chains>,
    symbols: Vec<Vec<Symbol>>,
    /// For a source of words, the symbols of those that each object has.
    words: FxHashMap<u16, Vec<Arc<[Symbol]>>>,
    radices: FxHashMap<Reading, u64>,
    /// Where each path leads from each object.
    paths: FxHashMap<Vec<Step>, Vec<ObjectId>>,
    /// For a source and a symbol, how many objects before each position have it.
    counts: FxHashMap<(u16, Symbol), Vec<u32>>,
    /// For a source, the nearest positions behind and ahead of each that have the same symbol, or else its own.
    alike: FxHashMap<u16, Vec<[u32; 2]>>,
    parents: FxHashMap<ConceptId, Arc<[u32]>>,
}

impl Sheet {
    /// Prepares to take `readings`.
    pub fn new<'r>(
        world: &World,
        chains: Arc<Chains>,
        sources: &[Source],
        readings: impl IntoIterator<Item = &'r Reading>,
        lower: Lower,
    ) -> Sheet {
        let (radices, paths, counts, alike, parents) = Default::default();
        let symbols = sources.iter().map(|source| symbols(world, source, lower)).collect();
        let texts = (0..).zip(sources).filter(|(_, source)| source.is_words());
        let words = texts.map(|(at, source)| (at, words(world, source))).collect();
        let mut sheet = Sheet { chains, symbols, words, radices, paths, counts, alike, parents };
        for reading in readings {
            sheet.radices.insert(reading.clone(), reading.radix(sources).into());
            sheet.parents.extend(reading.trees().into_iter().map(|tree| (tree, lower(tree))));
            reading.places().into_iter().for_each(|place| sheet.add_path(world, &place.path));
            match *reading {
                Reading::Between(source, symbol) => sheet.add_counts(source, symbol),
                Reading::Alike(source, _) => sheet.add_alike(source, sources[usize::from(source)].values.len()),
                _ => {}
            }
        }
        sheet
    }

    fn add_path(&mut self, world: &World, path: &[Step]) {
        if self.paths.contains_key(path) {
            return;
        }
        let ends = match path {
            [] => (0..=world.object_count() as ObjectId).collect(),
            [step] => self.step(world, step),
            [before @ .., _] => {
                let last = &path[before.len()..];
                self.add_path(world, before);
                self.add_path(world, last);
                let last = &self.paths[last];
                self.paths[before].iter().map(|&object| last[object as usize]).collect()
            }
        };
        self.paths.insert(path.to_vec(), ends);
    }

    fn step(&self, world: &World, step: &Step) -> Vec<ObjectId> {
        let nowhere = world.object_count() as ObjectId;
        let mut ends = vec![nowhere; world.object_count() + 1];
        let mut offer = |(from, to)| {
            let (from, to) = if step.way == Way::Forward { (from, to) } else { (to, from) };
            let end = &mut ends[from as usize];
            if *end == nowhere || (self.chains.position(to) > self.chains.position(*end)) == (step.way == Way::Last) {
                *end = to;
            }
        };
        match &step.link {
            Link::Fact(name) => pairs(world, Some(name)).for_each(offer),
            Link::Tree(id) => (0..).zip(self.parents[id].iter().copied()).filter(|(a, b)| a != b).for_each(&mut offer),
        }
        ends
    }

    fn add_counts(&mut self, source: u16, symbol: Symbol) {
        let symbols = &self.symbols[usize::from(source)];
        self.counts.entry((source, symbol)).or_insert_with(|| {
            let running = self.chains.order().iter().scan(0, |count, &object| {
                *count += u32::from(symbols[object as usize] == symbol);
                Some(*count)
            });
            std::iter::once(0).chain(running).collect()
        });
    }

    fn add_alike(&mut self, source: u16, values: usize) {
        let symbols = &self.symbols[usize::from(source)];
        self.alike.entry(source).or_insert_with(|| {
            let mut latest = vec![None; Source::FIRST as usize + values];
            let mut nearest: Vec<[u32; 2]> = Vec::new();
            for (at, &object) in (0..).zip(self.chains.order()) {
                let behind = latest[symbols[object as usize] as usize].replace(at).unwrap_or(at);
                nearest.push([behind, at]);
                nearest[behind as usize][1] = at;
            }
            nearest
        });
    }

    /// One more than the highest key of a template.
    pub fn range(&self, readings: &[Reading]) -> u64 {
        readings.iter().map(|reading| self.radices[reading]).product()
    }

    /// A template's key on each row.
    pub fn keys(&self, readings: &[Reading], rows: &Tuples) -> Vec<u64> {
        let mut keys = vec![0; rows.len()];
        readings.iter().for_each(|reading| self.append(reading, rows, &mut keys));
        keys
    }

    /// The keys on each row, if the template weighs the words of a text. [`Sheet::keys`] then finds none of them.
    pub fn words(&self, readings: &[Reading], rows: &Tuples) -> Option<Vec<&[Symbol]>> {
        let [Reading::At(place, source)] = readings else { return None };
        let (words, ends) = (self.words.get(source)?, &self.paths[&place.path]);
        Some(
            rows.places[usize::from(place.arg)].iter().map(|&object| &*words[ends[object as usize] as usize]).collect(),
        )
    }

    /// Appends a reading's symbol to each row's key, as its last digit.
    fn append(&self, reading: &Reading, rows: &Tuples, keys: &mut [u64]) {
        let radix = self.radices[reading];
        let at = |place: &Place| {
            let ends = &self.paths[&place.path];
            rows.places[usize::from(place.arg)].iter().map(move |&object| ends[object as usize])
        };
        let pairs = |first: u8| rows.places[usize::from(first)].iter().zip(&rows.places[usize::from(1 - first)]);
        let offsets = |from, to| at(from).zip(at(to)).map(|(from, to)| self.chains.offset(from, to));
        match reading {
            Reading::At(place, source) => {
                let symbols = &self.symbols[usize::from(*source)];
                push(keys, radix, at(place).map(|object| symbols[object as usize]));
            }
            Reading::Side(from, to) => {
                push(keys, radix, offsets(from, to).map(|steps| steps.map_or(0, |steps| Reading::offset(steps, 1))));
            }
            Reading::Offset(from, to) => {
                let band = |steps| Reading::offset(steps, Reading::DISTANCES.len());
                push(keys, radix, offsets(from, to).map(|steps| steps.map_or(0, band)));
            }
            Reading::Between(source, symbol) => {
                let counts = &self.counts[&(*source, *symbol)];
                let spans = pairs(0).map(|(&a, &b)| self.chains.between(a, b));
                push(keys, radix, spans.map(|span| Reading::MANY.min(counts[span.end] - counts[span.start])));
            }
            Reading::Alike(source, arg) => {
                let nearest = &self.alike[source];
                push(keys, radix, pairs(*arg).map(|(&own, &other)| self.count_alike(nearest, own, other)));
            }
            Reading::Kin(tree) => {
                let parents = &self.parents[tree];
                push(keys, radix, pairs(0).map(|(&a, &b)| kin(parents, a, b)));
            }
        }
    }

    #[inline]
    fn count_alike(&self, nearest: &[[u32; 2]], own: ObjectId, other: ObjectId) -> Symbol {
        let (span, start) = (self.chains.between(own, other), self.chains.position(own));
        let side = usize::from(start < span.start);
        let next = |&at: &usize| Some(nearest[at][side] as usize).filter(|next| *next != at && span.contains(next));
        std::iter::successors(next(&start), next).take(Reading::MANY as usize).count() as Symbol
    }
}

#[inline]
fn push(keys: &mut [u64], radix: u64, symbols: impl Iterator<Item = Symbol>) {
    keys.iter_mut().zip(symbols).for_each(|(key, symbol)| *key = *key * radix + u64::from(symbol));
}

/// An index into [`Reading::KIN`].
#[inline]
fn kin(parents: &[ObjectId], a: ObjectId, b: ObjectId) -> Symbol {
    let parent = |object: ObjectId| parents[object as usize];
    match () {
        () if a == b => 5 + Symbol::from(parent(a) == a),
        () if parent(a) == b => 1,
        () if parent(b) == a => 2,
        () if parent(parent(a)) == b => 3,
        () if parent(a) == parent(b) => 4,
        () => 0,
    }
}

/// A source's symbol for each object, and then for no object.
fn symbols(world: &World, source: &Source, lower: Lower) -> Vec<Symbol> {
    let objects = 0..world.object_count() as ObjectId;
    let read = |column: Option<&Column>, view: View, row: &dyn Fn(ObjectId) -> u32| match column {
        Some(column) => {
            let symbols = symbols_by_code(column, view, &source.values);
            objects.clone().map(|object| symbols[column.code(row(object)) as usize]).collect()
        }
        None => vec![Source::UNKNOWN; objects.len()],
    };
    let mut symbols: Vec<Symbol> = match &source.kind {
        SourceKind::Attribute(name, view) => read(world.attributes().get(name), *view, &|object| object),
        SourceKind::Scene(name, view) => read(world.scene_attributes().get(name), *view, &|o| world.scene_of(o)),
        SourceKind::Answer(id) => lower(*id).iter().map(|answer| Source::FIRST + answer).collect(),
    };
    symbols.push(Source::NOWHERE);
    symbols
}

/// The symbols of the listed words of each object, and then of no object.
fn words(world: &World, source: &Source) -> Vec<Arc<[Symbol]>> {
    let (column, of_scene) = match &source.kind {
        SourceKind::Attribute(name, _) => (world.attributes().get(name), false),
        SourceKind::Scene(name, _) => (world.scene_attributes().get(name), true),
        SourceKind::Answer(_) => (None, false),
    };
    let Some(column) = column else { return vec![Arc::default(); world.object_count() + 1] };
    let (texts, mut seen) = (places(&source.values), String::new());
    let of_code = |code: Code| {
        let mut symbols = Vec::new();
        if let Some(Value::Text(text)) = column.decode(code) {
            View::Words
                .each(&text, &mut seen, |word| symbols.extend(texts.get(word).map(|&at| Source::FIRST + at as Symbol)));
        }
        symbols.into()
    };
    let by_code: Vec<Arc<[Symbol]>> = (UNKNOWN..column.code_count() as Code).map(of_code).collect();
    let rows =
        (0..world.object_count() as ObjectId).map(|object| if of_scene { world.scene_of(object) } else { object });
    rows.map(|row| by_code[column.code(row) as usize].clone()).chain([Arc::default()]).collect()
}

/// The place of each text among `values`.
fn places(values: &[Value]) -> FxHashMap<&str, usize> {
    values.iter().zip(0..).filter_map(|(value, at)| Some((&**value.text()?, at))).collect()
}

fn symbols_by_code(column: &Column, view: View, values: &[Value]) -> Vec<Symbol> {
    let (texts, mut seen) = (places(values), String::new());
    let symbol = |code: Code| {
        let found = match (column.decode(code), view) {
            (Some(value @ Value::Number(_)), View::Band) => values.partition_point(|low| *low <= value).checked_sub(1),
            (None, _) | (_, View::Band | View::Words) => return Source::UNKNOWN,
            (Some(Value::Text(text)), _) => {
                view.write(&text, &mut seen);
                texts.get(seen.as_str()).copied()
            }
            (Some(value), _) => values.binary_search(&value).ok(),
        };
        found.map_or(Source::RARE, |at| Source::FIRST + at as Symbol)
    };
    (UNKNOWN..column.code_count() as Code).map(symbol).collect()
}
