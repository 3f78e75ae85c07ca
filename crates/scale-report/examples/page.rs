//! Writes a page about a network built by hand: `cargo run -p scale-report --example page > page.html`.

use scale_core::{Concept, Domain, Feature, Network, Predicate, Unit, Var};
use scale_report::Page;

fn main() {
    let parent = |a, b| Feature::atom(Predicate::Fact("parent".into()), [a, b]);
    let mut network = Network::default();
    let mut define = |name: &str, arity, unit| network.push(Concept::new(name, vec![Domain::Objects; arity], unit));
    let child = define("child", 2, Unit::all([(parent(Var::Arg(1), Var::Arg(0)), true)]));
    let of_someone = Feature::atom(Predicate::Concept(child), [Var::Arg(0), Var::Local(0)]);
    define("founder", 1, Unit::all([(Feature::exists(vec![Domain::Objects], of_someone, true), false)]));

    let concepts: Vec<_> = network.ids().collect();
    let mut page = Page::new("A family");
    page.listing(&scale_report::text(&network, &concepts)).heading("The graph").graph(&network, &concepts);
    print!("{}", page.html());
}
