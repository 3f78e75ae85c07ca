//! `scale completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, terminal};

/// Print a script that completes scale's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  scale completions bash > ~/.local/share/bash-completion/completions/scale
  scale completions fish > ~/.config/fish/completions/scale.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "scale", &mut script);
    terminal::print(|out| out.write_all(&script))
}
