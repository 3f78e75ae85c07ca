//! Proposes and ranks the inputs of a threshold unit.
//!
//! A [`Vocabulary`], a [`Fact`] or a [`Signature`] proposes features. A [`Pool`] holds their columns over one concept's
//! examples, and a [`Search`] chooses among them by description length. [`Detector`] is the thesis's online ranking.
//!
//! ```
//! use scale_core::{Bits, ConceptId, Feature};
//! use scale_select::{Candidate, Length, Prices, Search};
//!
//! // Six inputs count in binary; the label is "input 1 and not input 4".
//! let candidate = |bit: u32| {
//!     let column = Bits::from_fn(256, |row| row >> bit & 1 == 1);
//!     Candidate::new(Feature::concept(ConceptId(bit), []), column.into(), Length::literal(0.0))
//! };
//! let candidates: Vec<_> = (0..6).map(candidate).collect();
//! let labels = candidates[1].column.without(&candidates[4].column);
//!
//! let search = Search::new(candidates.iter().collect(), &labels, Prices::new(256, labels.count(), 6));
//! let rule = search.cover(true);
//! assert_eq!((rule.inputs.len(), search.errors(&rule)), (2, 0));
//! ```

mod bindings;
mod cell;
mod conditional;
mod counts;
mod cover;
mod detection;
mod facts;
mod grow;
mod length;
mod link;
mod mappings;
mod parity;
mod patterns;
mod pool;
mod residual;
mod rules;
mod scale;
mod screen;
mod search;
mod sketch;
mod vocabulary;
pub mod wide;
mod witness;

pub use bindings::{Bindings, Hits};
pub use cell::{Cell, Split};
pub use detection::{Detection, Detector};
pub use facts::{Fact, Kind};
pub use grow::Literal;
pub use length::{Entropy, Length, Prices, log2_choose};
pub use link::{Link, Slot, Sort};
pub use mappings::Signature;
pub use patterns::Patterns;
pub use pool::{Candidate, Pool, Proposal};
pub use residual::{Residuals, Rule, coverage, saving};
pub use scale::{Cut, Scale};
pub use screen::Screen;
pub use search::Search;
pub use sketch::Sketch;
pub use vocabulary::{Level, Vocabulary};
pub use witness::{Conjunction, Witnesses};
