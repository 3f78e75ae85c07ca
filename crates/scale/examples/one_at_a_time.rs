//! Times single questions, with nothing remembered from one to the next: `one_at_a_time MODEL DATA`.

use std::error::Error;
use std::time::Instant;

use scale::Model;
use scale::eval::TopDown;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, data] = &std::env::args().collect::<Vec<_>>()[..] else { Err("give a model and JSON Lines")? };
    let (model, data) = (Model::load(model)?, scale::io::jsonl::read(&[data])?);
    let mut times = Vec::new();
    for examples in &data.concepts {
        let concept = model.concept(&examples.name).ok_or("the model lacks a concept of the data")?;
        for (row, &scene) in examples.tuples.scenes.iter().enumerate() {
            let (args, start) = (examples.tuples.args(row), Instant::now());
            std::hint::black_box(TopDown::new(&data.world, model.network()).answer(concept, scene, &args));
            times.push(start.elapsed());
        }
    }
    times.sort_unstable();
    for percentile in [50, 90, 99] {
        println!("{percentile}% of {} questions take at most {:?}", times.len(), times[times.len() * percentile / 100]);
    }
    Ok(())
}
