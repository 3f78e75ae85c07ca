//! Reads data in any format, and prints what it holds: `cargo run -p scale-io --example read -- FILE...`

use scale_io::{Error, Purpose, Request};

fn main() -> Result<(), Error> {
    let dataset = Request::new(std::env::args_os().skip(1), Purpose::Learn).read()?;
    dataset.notes.iter().for_each(|note| println!("{note}"));
    let (data, world) = (&dataset.data, &dataset.data.world);
    println!("{} scenes with {} objects", world.scene_count(), world.object_count());
    println!("{} examples of {} concepts", data.example_count(), data.concepts.len());
    Ok(())
}
