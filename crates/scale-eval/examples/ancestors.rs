//! Evaluates a network built by hand: one tuple with its proof, then every true binding.

use scale_core::{Concept, DataBuilder, DataError, Domain, Feature, Network, Predicate, Scene, Tuples, Unit, Var};
use scale_eval::{Evaluator, TopDown};

fn main() -> Result<(), DataError> {
    let mut family = Scene::new("family");
    family.fact("parent", ["ann", "bob"]).fact("parent", ["bob", "cat"]).fact("parent", ["bob", "dan"]);
    let mut builder = DataBuilder::new();
    builder.scene(family);
    let world = builder.finish()?.world;
    let names = |objects: &[u32]| objects.iter().map(|&object| world.name(object).to_string()).collect::<Vec<_>>();

    let steps = Predicate::Closure(Box::new(Predicate::Fact("parent".into())));
    let unit = Unit::all([(Feature::atom(steps, [Var::Arg(0), Var::Arg(1)]), true)]);
    let mut network = Network::default();
    let ancestor = network.push(Concept::new("ancestor", vec![Domain::Anything; 2], unit));

    let pair = ["ann", "dan"].map(|name| world.object(0, &name.into()).expect("the scene has it"));
    for step in TopDown::new(&world, &network).trace(ancestor, 0, &pair, usize::MAX).steps {
        println!("{}{} of {:?}", "  ".repeat(step.depth), step.holds, names(&step.args));
    }

    let (evaluator, asked) = (Evaluator::new(&world), Feature::concept(ancestor, [0, 1]));
    for batch in evaluator.stream(&network, &asked, Tuples::one(0, &[]), &network[ancestor].domains) {
        (0..batch.len()).for_each(|row| println!("ancestor {:?}", names(&batch.args(row))));
    }
    Ok(())
}
