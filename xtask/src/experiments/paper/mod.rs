//! The tables and figures of the thesis's chapter 3 beside ours, and STL's two problems.

use crate::{Options, Report};

mod limits;
mod networks;
mod solitaire;
mod stl;

/// It has no options of its own.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    solitaire::evaluations(report)?;
    networks::run(options, report)?;
    solitaire::selection(report)?;
    limits::run(options, report)?;
    stl::run(options, report)
}
