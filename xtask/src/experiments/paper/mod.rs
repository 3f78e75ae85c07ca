//! The tables and figures of the thesis's chapter 3, beside ours.

use crate::{Options, Report};

mod limits;

/// It has no options of its own.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    options.refuse_data()?;
    limits::run(options, report)
}
