//! Splits the text of a CoNLL file into sentences and tokens.

/// A line's number, and what is wrong with it.
type Fault = (u32, String);

/// One of the two layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// CoNLL-U.
    Universal,
    /// CoNLL-2000.
    Chunks,
}

/// The tokens between two empty lines. There is at least one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sentence<'a> {
    /// Its `sent_id`.
    pub id: Option<&'a str>,
    /// Its words, without ranges and empty nodes.
    pub tokens: Vec<Token<'a>>,
}

/// A word, and what the file says of it. A value that is `_` is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its line, from 1.
    pub line: u32,
    /// The word as written.
    pub form: &'a str,
    /// The value of each of [`Dialect::choices`].
    pub choices: [Option<&'a str>; 2],
    /// The number of its head, from 1, or 0 for the root.
    pub head: Option<usize>,
    /// Where in the text the cells of its first choice, its head and its second choice start.
    pub(super) cells: [usize; 3],
}

impl Dialect {
    /// The names of the two concepts that label each token.
    pub fn choices(self) -> [&'static str; 2] {
        match self {
            Dialect::Universal => ["upos", "deprel"],
            Dialect::Chunks => ["tag", "chunk"],
        }
    }

    /// Each sentence of a text, or the number of a malformed line and its fault.
    pub fn sentences(self, text: &str) -> impl Iterator<Item = Result<Sentence<'_>, (u32, String)>> {
        let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
        let mut lines = (1..).zip(lines.map(str::trim_ascii));
        std::iter::from_fn(move || self.sentence(text, &mut lines).transpose())
    }

    fn sentence<'a>(
        self,
        text: &str,
        lines: impl Iterator<Item = (u32, &'a str)>,
    ) -> Result<Option<Sentence<'a>>, Fault> {
        let mut sentence = Sentence::default();
        for (number, line) in lines {
            let token = match self {
                _ if line.is_empty() && sentence.tokens.is_empty() => Ok(None),
                _ if line.is_empty() => break,
                Dialect::Universal => universal(text, number, line, &mut sentence),
                Dialect::Chunks => chunked(text, number, line).map(Some),
            };
            sentence.tokens.extend(token.map_err(|cause| (number, cause))?);
        }
        let count = sentence.tokens.len();
        match sentence.tokens.iter().find_map(|token| Some((token.line, token.head.filter(|&head| head > count)?))) {
            Some((line, head)) => Err((line, format!("HEAD is {head}, but the sentence ends at word {count}"))),
            None => Ok((count > 0).then_some(sentence)),
        }
    }
}

fn chunked<'a>(text: &str, line: u32, content: &'a str) -> Result<Token<'a>, String> {
    let [form, tag, chunk] = exactly(content.split_ascii_whitespace()).map_err(|count| {
        format!("expected a word, a tag and a chunk (`_` where unknown), but found {count} columns")
    })?;
    Ok(Token { line, form, choices: [tag, chunk].map(given), head: None, cells: starts(text, [tag, chunk, chunk]) })
}

fn universal<'a>(
    text: &str,
    line: u32,
    content: &'a str,
    sentence: &mut Sentence<'a>,
) -> Result<Option<Token<'a>>, String> {
    if let Some(comment) = content.strip_prefix('#') {
        let id = comment.split_once('=').filter(|(key, _)| key.trim() == "sent_id");
        sentence.id = id.map(|(_, id)| id.trim()).or(sentence.id);
        return Ok(None);
    }
    let cells: [&str; 10] = exactly(content.split('\t').map(str::trim_ascii))
        .map_err(|count| format!("expected 10 columns separated by tabs, but found {count}"))?;
    let [id, form, _, upos, _, _, head, deprel, ..] = cells;
    if let Some(empty) = cells.iter().position(|cell| cell.is_empty()) {
        return Err(format!("column {} is empty: write `_` for no value", empty + 1));
    }
    if id.split_once(['-', '.']).is_some_and(|(a, b)| a.parse::<u32>().is_ok() && b.parse::<u32>().is_ok()) {
        return Ok(None);
    }
    let expected = sentence.tokens.len() + 1;
    if id.parse() != Ok(expected) {
        return Err(format!("expected word {expected}, but ID is {id:?} (one empty line ends each sentence)"));
    }
    let parent = given(head).map(|head| head.parse().ok().filter(|&parent| parent != expected));
    let parent = parent.map(|parent| parent.ok_or(format!("HEAD is {head:?}, not 0 or the number of another word")));
    let (choices, cells) = ([upos, deprel].map(given), starts(text, [upos, head, deprel]));
    Ok(Some(Token { line, form, choices, head: parent.transpose()?, cells }))
}

/// The `N` cells, or else how many there are.
fn exactly<'a, const N: usize>(cells: impl Iterator<Item = &'a str>) -> Result<[&'a str; N], usize> {
    let (mut found, mut count) = ([""; N], 0);
    for cell in cells {
        found[count.min(N - 1)] = cell;
        count += 1;
    }
    if count == N { Ok(found) } else { Err(count) }
}

fn given(cell: &str) -> Option<&str> {
    (cell != "_").then_some(cell)
}

/// Where each of the `cells`, which are parts of `text`, starts.
fn starts(text: &str, cells: [&str; 3]) -> [usize; 3] {
    cells.map(|cell| cell.as_ptr().addr() - text.as_ptr().addr())
}
