//! A small grammar with made-up words, and its own analysis of each sentence.

use rand::Rng;
use rand::seq::IndexedRandom;

const SYLLABLES: [&str; 12] = ["ban", "cor", "dil", "fen", "gat", "hob", "kel", "mir", "nup", "pod", "tam", "vor"];

/// A token with its labels. The root is its own head.
pub(super) struct Word {
    pub form: String,
    pub tag: &'static str,
    pub chunk: &'static str,
    pub head: usize,
    pub relation: &'static str,
}

pub(super) fn sentence(random: &mut impl Rng) -> Vec<Word> {
    let mut writer = Writer { random, words: Vec::new() };
    let opening =
        writer.chance(0.2).then(|| [(writer.prepositional(&["in", "after"]), "obl"), (writer.mark(","), "punct")]);
    let verb = writer.clause();
    opening.into_iter().flatten().for_each(|(word, relation)| writer.attach(word, verb, relation));
    if writer.chance(0.25) {
        let (conjunction, second) = (writer.closed(&["and", "but"], "CCONJ", "O"), writer.clause());
        writer.attach(conjunction, second, "cc");
        writer.attach(second, verb, "conj");
    }
    let stop = writer.mark(".");
    writer.attach(stop, verb, "punct");
    writer.words
}

/// Each method writes a phrase and returns the place of its head word.
struct Writer<'r, R> {
    random: &'r mut R,
    words: Vec<Word>,
}

impl<R: Rng> Writer<'_, R> {
    fn clause(&mut self) -> usize {
        let subject = self.noun_phrase();
        let auxiliary = self.chance(0.3).then(|| self.closed(&["will", "can"], "AUX", "B-VP"));
        let verb = match auxiliary {
            Some(_) => self.open(&[""], "VERB", "I-VP"),
            None => self.open(&["", "s", "ed"], "VERB", "B-VP"),
        };
        let object = self.chance(0.7).then(|| self.noun_phrase());
        let oblique = self.chance(0.5).then(|| self.prepositional(&["in", "after", "with", "to"]));
        let adverb = self.chance(0.2).then(|| self.open(&["ly"], "ADV", "B-ADVP"));
        let parts =
            [(Some(subject), "nsubj"), (auxiliary, "aux"), (object, "obj"), (oblique, "obl"), (adverb, "advmod")];
        self.attach_all(parts, verb)
    }

    fn noun_phrase(&mut self) -> usize {
        if self.chance(0.15) {
            return self.closed(&["they", "you", "it", "that"], "PRON", "B-NP");
        }
        let start = self.words.len();
        let determiner = self.chance(0.7).then(|| self.closed(&["the", "a", "that"], "DET", "I-NP"));
        let adjective = self.chance(0.3).then(|| self.open(&["ful", "ish", "ed"], "ADJ", "I-NP"));
        let compound = self.chance(0.1).then(|| self.open(&[""], "NOUN", "I-NP"));
        let noun = self.open(&["", "s", "er"], "NOUN", "I-NP");
        self.words[start].chunk = "B-NP";
        let modifier = self.chance(0.15).then(|| self.prepositional(&["of", "of", "with"]));
        self.attach_all([(determiner, "det"), (adjective, "amod"), (compound, "compound"), (modifier, "nmod")], noun)
    }

    fn prepositional(&mut self, prepositions: &[&str]) -> usize {
        let (preposition, noun) = (self.closed(prepositions, "ADP", "B-PP"), self.noun_phrase());
        self.attach_all([(Some(preposition), "case")], noun)
    }

    /// A stem, the earlier ones far more often, with one of the `endings`.
    fn open(&mut self, endings: &[&str], tag: &'static str, chunk: &'static str) -> usize {
        let among = 1 << self.random.random_range(2..11);
        let (stem, count) = (self.random.random_range(0..among), SYLLABLES.len());
        let digits = std::iter::successors(Some(stem), |&rest: &usize| (rest >= count).then_some(rest / count));
        let form = digits.map(|digit| SYLLABLES[digit % count]).chain(endings.choose(self.random).copied()).collect();
        self.write(form, tag, chunk)
    }

    fn closed(&mut self, forms: &[&str], tag: &'static str, chunk: &'static str) -> usize {
        let form = forms.choose(self.random).into_iter().copied().collect();
        self.write(form, tag, chunk)
    }

    fn mark(&mut self, form: &str) -> usize {
        self.write(form.into(), "PUNCT", "O")
    }

    fn write(&mut self, form: String, tag: &'static str, chunk: &'static str) -> usize {
        let place = self.words.len();
        self.words.push(Word { form, tag, chunk, head: place, relation: "root" });
        place
    }

    fn attach(&mut self, word: usize, head: usize, relation: &'static str) {
        (self.words[word].head, self.words[word].relation) = (head, relation);
    }

    fn attach_all<const N: usize>(&mut self, parts: [(Option<usize>, &'static str); N], head: usize) -> usize {
        for (word, relation) in parts {
            word.into_iter().for_each(|word| self.attach(word, head, relation));
        }
        head
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }
}
