//! What `explain` and `query` share.

use std::path::PathBuf;

use anyhow::bail;
use scale::{Model, Question};
use scale_core::{Network, Status};
use scale_io::Purpose;
use scale_report::{name_text, reason_text, status_text};

use crate::input::Reading;
use crate::terminal::{self, WrongCall};

/// What `explain` and `query` are both given.
#[derive(clap::Args)]
pub struct Asking {
    /// The model file
    model: PathBuf,
    /// Files of scenes, whose examples are ignored, and last the question: a concept with its arguments
    // As two arguments, these could have no option between them.
    #[arg(required = true, value_name = "DATA")]
    rest: Vec<PathBuf>,
    /// The scene to ask in [default: any that has the objects named]
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Asking {
    /// Reads the model and the data, and hands the question to `answer`. A concept that is not exact is said to be so.
    pub fn answer(&self, answer: impl FnOnce(&Network, &Question) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let Some((text, data)) = self.rest.split_last().filter(|(_, data)| !data.is_empty()) else {
            bail!(WrongCall("give the data, and then a question such as 'concept(first,second)'".into()));
        };
        let model = Model::load(&self.model)?;
        let world = self.reading.read(data, &model, Purpose::Inspect)?.data.world;
        let question = Question::new(&model, &world, self.scene.as_deref(), &text.to_string_lossy())?;
        let concept = &model.network()[question.concept()];
        if concept.status != Status::Exact {
            let reason =
                concept.reason.as_ref().map_or_else(String::new, |reason| format!(": {}", reason_text(reason)));
            terminal::note(format!("note: {} is {}{reason}", name_text(&concept.name), status_text(concept.status)));
        }
        answer(model.network(), &question)
    }
}
