//! What an experiment shows: printed as it comes, then saved as JSON, SVG plots and a page.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use scale_report::Page;
use serde::Serialize;

mod plot;
mod table;

pub use plot::Plot;
pub use table::{Cell, Spread, Table};

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Block {
    Text(String),
    Listing {
        title: String,
        text: String,
    },
    Table(Table),
    Plot {
        #[serde(flatten)]
        plot: Plot,
        #[serde(skip)]
        svg: String,
    },
}

/// The results of one experiment.
#[derive(Serialize)]
pub struct Report {
    title: String,
    #[serde(skip)]
    folder: PathBuf,
    blocks: Vec<Block>,
}

impl Report {
    /// An empty report, to be saved in `folder`, which is created now so that no run is lost to a bad path.
    pub fn new(title: &str, folder: PathBuf) -> anyhow::Result<Report> {
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Report { title: title.into(), folder, blocks: Vec::new() })
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Into<String>) {
        let text = text.into();
        print(format_args!("{text}\n"));
        self.blocks.push(Block::Text(text));
    }

    /// Adds preformatted text, such as learned definitions.
    pub fn listing(&mut self, title: impl Into<String>, text: impl Into<String>) {
        let (title, text) = (title.into(), text.into());
        print(format_args!("{title}\n\n{}\n", text.lines().map(|line| format!("    {line}")).join("\n")));
        self.blocks.push(Block::Listing { title, text });
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) {
        print(&table);
        self.blocks.push(Block::Table(table));
    }

    /// Adds a plot, and saves it under a name made from its title.
    pub fn plot(&mut self, plot: Plot) -> anyhow::Result<()> {
        let svg = plot.svg()?;
        let name = plot.title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join("-");
        self.file(&format!("{}.svg", name.to_lowercase()), &svg)?;
        self.blocks.push(Block::Plot { plot, svg });
        Ok(())
    }

    /// Saves a further file beside the results.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Saves `results.json` and `index.html`.
    pub fn save(&self) -> anyhow::Result<()> {
        self.file("results.json", serde_json::to_string_pretty(self)?)?;
        self.file("index.html", self.page())?;
        eprintln!("Saved results.json, index.html and the plots in {}", self.folder.display());
        Ok(())
    }

    fn page(&self) -> String {
        let mut page = Page::new(&self.title);
        for block in &self.blocks {
            match block {
                Block::Text(text) => page.text(text),
                Block::Listing { title, text } => page.heading(title).listing(text),
                Block::Table(table) => page.heading(&table.title).table(&table.columns, &table.rows),
                Block::Plot { svg, .. } => page.figure(svg, ""),
            };
        }
        page.html()
    }
}

/// Prints to standard output. A closed pipe is no reason to lose the files, so errors are dropped.
fn print(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}
