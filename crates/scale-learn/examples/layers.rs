//! Learns two concepts from data in memory, with no files: `cargo run -p scale-learn --example layers`.

use scale_core::{DataBuilder, DataError, Scene};
use scale_learn::DefaultRecipe;

fn main() -> Result<(), DataError> {
    let (mut data, mut shop) = (DataBuilder::new(), Scene::new("shop"));
    for n in 0..300 {
        let (name, width, height, weight) = (format!("box{n}"), n % 10, n % 7, n % 9);
        shop.object(name.as_str()).set("width", width).set("height", height).set("weight", weight);
        let small = width <= 6 && height <= 4;
        data.example("small", "shop", [name.as_str()], small);
        data.example("letter", "shop", [name], small && weight <= 3);
    }
    data.scene(shop);

    let network = DefaultRecipe::default().run(&data.finish()?).network;
    for (concept, layer) in network.concepts.iter().zip(network.depths()) {
        println!("{} is {:?}, in layer {layer}", concept.name, concept.status);
    }
    Ok(())
}
