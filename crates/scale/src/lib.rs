//! Learns many readable first-order concepts at once from one unordered stream of examples.
//!
//! ```
//! use scale::{DataBuilder, Label, Model, Scene};
//!
//! let (mut data, mut shop) = (DataBuilder::new(), Scene::new("shop"));
//! for n in 0..60 {
//!     let (name, size, colour) = (format!("box{n}"), n % 10, ["red", "green", "blue"][n as usize % 3]);
//!     shop.object(name.as_str()).set("size", size).set("colour", colour);
//!     data.example("wanted", "shop", [name], size >= 4 && colour == "red");
//! }
//! shop.object("new").set("size", 8).set("colour", "red");
//! data.scene(shop);
//! let data = data.finish()?;
//!
//! let model = Model::learn(&data);
//! println!("{}", model.rule("wanted").unwrap());
//! assert_eq!(model.answer(&data.world, "wanted", "shop", ["new"])?, &Label::Truth(true));
//! # Ok::<(), scale::Error>(())
//! ```
//!
//! A [`Model`] is `Send` and `Sync`. It can be saved and loaded, answers one question or all of a data set's, and is
//! scored by [`Model::test`] and [`cross_validate`]. A [`Question`] gives proofs and bindings. Files are read by an [`io::Request`], and the recipes with their
//! settings are in [`learn`].
//!
//! The default feature, `cli`, builds the `scale` program with every format and domain. Without it, the crate pulls in
//! no command-line code, and `tables`, `prolog` and `conll` each add the readers of those formats.

mod error;
mod folds;
mod model;
mod question;
mod score;

pub use error::Error;
pub use folds::cross_validate;
pub use model::Model;
pub use question::{Binding, Question, find_concept, find_scenes};
pub use scale_core::{Data, DataBuilder, Example, Label, Network, Scene, Value, World};
pub use scale_io::Prediction;
pub use score::{Mistake, Score};
pub use {scale_eval as eval, scale_io as io, scale_learn as learn, scale_report as report};

const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<Model>();
};
