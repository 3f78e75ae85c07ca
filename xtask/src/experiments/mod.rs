//! The experiments: one module each, with `pub struct Args` for its own options and
//! `pub fn run(&Args, &Options, &mut Report) -> anyhow::Result<()>`.

use crate::{Options, Report};

mod asking;
mod cards;
mod chess;
mod granularity;
mod nlp;
mod noise;
mod ordering;
mod paper;
mod puzzles;
mod rivals;
mod robot;
mod scaling;

/// Makes a subcommand of each `Variant(module): "what it shows"`.
macro_rules! experiments {
    ($($variant:ident($module:ident): $about:literal,)*) => {
        /// An experiment with its own options.
        #[derive(clap::Subcommand)]
        pub enum Experiment {
            $(#[doc = $about] $variant($module::Args),)*
        }

        impl Experiment {
            /// Runs it, printing its results, and saves them.
            pub fn run(&self, options: &Options) -> anyhow::Result<()> {
                match self {
                    $(Experiment::$variant(args) => {
                        let mut report = Report::new($about, options.folder(stringify!($module)))?;
                        $module::run(args, options, &mut report)?;
                        report.save()
                    })*
                }
            }
        }
    };
}

experiments! {
    Asking(asking): "Labels chosen by `scale ask`, beside labels drawn without it",
    Cards(cards): "Cards: what the default recipe learns, how the games come apart, and the three recipes compared",
    Chess(chess): "Chess: what the default recipe learns, and the three recipes compared",
    Granularity(granularity): "Accuracy as the teacher leaves out more of the steps",
    Noise(noise): "Accuracy as more of the labels are wrong",
    Rivals(rivals): "SCALE beside an SVM, LightGBM, a Bayes net, a random field, Aleph and Popper",
    Scaling(scaling): "Time, memory and hypotheses against concepts, examples, attributes, objects and depth",
    Nlp(nlp): "Shallow parsing: tags, chunks and relations, learned together and apart",
    Ordering(ordering): "The same examples in the teacher's order, shuffled, layer by layer and reversed",
    Paper(paper): "The thesis's tables and figures beside ours, and STL's two problems",
    Robot(robot): "WHY and its teacher on the robot domain, beside other orders and learners without the theory",
    Puzzles(puzzles): "Learned chess on real positions: legal moves, mates and the themes of puzzles",
}
