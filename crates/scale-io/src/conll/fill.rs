//! Writes answers over the blanks of a CoNLL file. Every other byte is kept.

use std::io::{self, Write};

use scale_core::Label;
use scale_core::wide::Wide;

use super::{Dialect, nearby};
use crate::{Form, Prediction};

/// The relation of a root, and of nothing else.
pub(super) const ROOT: &str = "root";

/// The relation that says only that a word has a head.
const UNSPECIFIED: &str = "dep";

/// The text of each file, with what was asked of each token of each sentence.
pub(super) struct Blanks {
    pub dialect: Dialect,
    pub files: Vec<(String, Vec<Vec<Blank>>)>,
}

/// What was asked of one token.
pub(super) struct Blank {
    /// Where the cells of its first choice, its head and its second choice start.
    pub cells: [usize; 3],
    /// The position of the example that asks for each choice.
    pub choices: [Option<u32>; 2],
    pub head: Wanted,
    /// Whether the file calls it the root.
    pub is_root: bool,
}

/// What is known of a token's head.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Given(usize),
    /// The examples from this position on ask for each token nearby.
    Asked(u32),
    Untaught,
}

impl Form for Blanks {
    fn fill(&self, predictions: &[Prediction], out: &mut dyn Write) -> io::Result<()> {
        let mut before = "\n\n";
        for (text, sentences) in &self.files {
            let ending = before.bytes().rev().take_while(u8::is_ascii_whitespace).filter(|&byte| byte == b'\n');
            out.write_all(&b"\n\n"[ending.count().min(2)..])?;
            let mut written = 0;
            for (cell, answer) in sentences.iter().flat_map(|sentence| self.answers(sentence, predictions)) {
                out.write_all(&text.as_bytes()[written..cell])?;
                out.write_all(answer.replace(|c: char| c.is_ascii_whitespace(), "_").as_bytes())?;
                written = cell + "_".len();
            }
            out.write_all(&text.as_bytes()[written..])?;
            before = text;
        }
        Ok(())
    }
}

impl Blanks {
    /// The text for each cell that has an answer, in order. HEAD and DEPREL agree on which word is the root.
    fn answers(&self, sentence: &[Blank], predictions: &[Prediction]) -> Vec<(usize, String)> {
        let heads: Vec<_> = (0..sentence.len()).map(|at| head(sentence, at, predictions)).collect();
        let one_root = heads.iter().filter(|head| head.unwrap_or(0) == 0).count() == 1;
        let mut answers = Vec::new();
        for (blank, head) in sentence.iter().zip(heads) {
            let [first, second] = blank.choices.map(|at| Some(predictions[at? as usize].label.to_string()));
            let (asked, rooted) = (matches!(blank.head, Wanted::Asked(_)), second.as_deref() == Some(ROOT));
            let head = head.or((asked && (one_root || rooted || blank.is_root)).then_some(0));
            let second = second.and_then(|label| match head {
                _ if self.dialect == Dialect::Chunks => Some(label),
                None => (!asked).then_some(label),
                Some(0) => Some(ROOT.into()),
                Some(_) => Some(if rooted { UNSPECIFIED.into() } else { label }),
            });
            let texts = [first, head.filter(|_| asked).map(|head| head.to_string()), second];
            answers.extend(blank.cells.into_iter().zip(texts).filter_map(|(cell, text)| Some((cell, text?))));
        }
        answers
    }
}

/// The number of the head that was given, or else of the likeliest that was found.
fn head(sentence: &[Blank], at: usize, predictions: &[Prediction]) -> Option<usize> {
    match sentence[at].head {
        Wanted::Given(id) => Some(id),
        Wanted::Untaught => None,
        Wanted::Asked(first) => (nearby(at, Wide::LONGEST_TREE, sentence.len()).zip(&predictions[first as usize..]))
            .filter(|(_, prediction)| *prediction.label == Label::Truth(true))
            .max_by(|a, b| a.1.probability.total_cmp(&b.1.probability))
            .map(|(other, _)| other + 1),
    }
}
