//! Proposes what a wide unit could read, and chooses its templates by what they would gain on held-out items.

mod contests;
mod evidence;
mod menu;
mod sources;

pub use contests::{Contest, Contests};
pub use evidence::Evidence;
pub use menu::Menu;
pub use sources::{attribute_sources, recurring_texts};

/// A template, as sorted indexes into the readings of a [`Menu`].
pub type Conjunction = Vec<usize>;
