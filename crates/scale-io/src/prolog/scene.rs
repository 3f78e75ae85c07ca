//! Turns the facts of a task into a scene, and says which constants are objects.
//!
//! Every fact stays a fact, so a definition means the same in the scene as in Prolog, whatever roles were inferred.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use scale_core::{ExampleRecord, Number, SceneRecord, Symbol, Value};

use super::base::{Base, Table};

/// Fills `scene` with the facts of `base`. Its objects are the atoms, and the numbers that name what examples are about.
pub fn record(mut scene: SceneRecord, base: Base, examples: &[ExampleRecord], notes: &mut Vec<String>) -> SceneRecord {
    let tables = base.tables.iter().filter(|table| table.len > 0).collect_vec();
    if tables.is_empty() {
        notes.push(format!("{} has no facts", base.symbols.name(scene.name)));
    }
    let mut widest = FxHashMap::<Symbol, usize>::default();
    for table in &tables {
        widest.entry(table.name).and_modify(|arity| *arity = table.arity.max(*arity)).or_insert(table.arity);
    }
    let mut is_new = vec![true; base.symbols.values().len()];
    let constants = tables.iter().flat_map(|table| &table.cells).chain(examples.iter().flat_map(|e| &e.args));
    scene.objects.extend(constants.filter(|atom| atom.is_text() && std::mem::take(&mut is_new[atom.index()])));
    let concepts = examples.iter().into_group_map_by(|example| (example.concept, example.args.len()));
    for ((concept, arity), examples) in concepts.into_iter().sorted_by_key(|(concept, _)| *concept) {
        let name = format!("{}/{arity}", base.symbols.name(concept));
        for place in 0..arity {
            let numbers: FxHashSet<Symbol> = examples.iter().map(|e| e.args[place]).filter(|n| !n.is_text()).collect();
            let is_whole = |number: &Symbol| matches!(base.symbols[*number], Value::Number(Number::Whole(_)));
            if !numbers.is_empty() && numbers.iter().all(is_whole) && are_described(&numbers, &tables) {
                scene.objects.extend(numbers.iter().filter(|number| std::mem::take(&mut is_new[number.index()])));
            }
        }
        if tables.iter().any(|table| (table.name, table.arity) == (concept, arity)) {
            notes.push(format!("the background has facts of {name} too, and its definition may use them"));
        }
    }
    for table in tables {
        let name = match widest[&table.name] == table.arity {
            true => table.name,
            false => base.symbols.text(&format!("{}/{}", base.symbols.name(table.name), table.arity)),
        };
        (0..table.len).for_each(|row| scene.fact(name, table.row(row)));
    }
    scene
}

/// Whether facts speak of these numbers as of things: one relates most of them to something, or several sort them.
fn are_described(numbers: &FxHashSet<Symbol>, tables: &[&Table]) -> bool {
    let met = |table: &Table, place: usize| {
        let cells = table.cells.iter().skip(place).step_by(table.arity);
        cells.filter(|cell| !cell.is_text() && numbers.contains(cell)).collect::<FxHashSet<_>>().len()
    };
    let relates = |table: &&Table| table.arity > 1 && (0..table.arity).any(|at| 2 * met(table, at) >= numbers.len());
    let sorts = |table: &&&Table| table.arity == 1 && (2..numbers.len()).contains(&met(table, 0));
    tables.iter().any(relates) || tables.iter().filter(sorts).count() > 2
}
