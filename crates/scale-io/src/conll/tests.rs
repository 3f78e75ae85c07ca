use scale_core::{Label, Value};

use super::*;
use crate::Prediction;

const TREE: &str = "# sent_id = s1\n# text = Don't go\n1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n\
    1\tDo\tdo\tAUX\t_\t_\t3\taux\t_\t_\n2\tn't\tnot\tPART\t_\t_\t3\tadvmod\t_\t_\n\
    2.1\tyou\t_\tPRON\t_\t_\t_\t_\t3:nsubj\t_\n3\tgo\tgo\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n\n";

fn open(texts: &[&str], format: Format, purpose: Purpose) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..texts.len()).map(|at| folder.path().join(format!("file{at}"))).collect();
    paths.iter().zip(texts).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    Request { format: Some(format), ..Request::new(paths, purpose) }.read()
}

/// The texts, filled in with what `answer` says of each concept and the numbers of its tokens.
fn filled(texts: &[&str], format: Format, answer: impl Fn(&str, &str) -> Label) -> String {
    let Dataset { data, form, .. } = open(texts, format, Purpose::Predict).unwrap();
    let mut asked: Vec<_> = data.concepts.iter().flat_map(|all| (0..all.len()).map(move |row| (all, row))).collect();
    asked.sort_by_key(|(examples, row)| examples.positions[*row]);
    let ids = |args: Vec<u32>| args.iter().map(|&object| data.world.name(object).to_string()).collect::<String>();
    let labels: Vec<_> = asked.iter().map(|(all, row)| answer(&all.name, &ids(all.tuples.args(*row)))).collect();
    let predictions = asked.iter().zip(&labels).map(|(&(examples, row), label)| Prediction {
        examples,
        row,
        label,
        probability: 1.0,
    });
    let mut out = Vec::new();
    form.unwrap().fill(&predictions.collect::<Vec<_>>(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn comments_ranges_and_empty_nodes_survive_a_round_trip() {
    let truth = |concept: &str, ids: &str| match (concept, ids) {
        (HEAD, _) => Label::Truth(ids.ends_with('3')),
        ("upos", "1") => "AUX".into(),
        ("deprel", "2") => "advmod".into(),
        ("deprel", "3") => "obj".into(),
        _ => panic!("{concept}({ids}) was given"),
    };
    let blanked = TREE.replace("AUX", "_").replace("3\tadvmod", "_\t_").replace("0\troot", "_\t_");
    assert_eq!(filled(&[&blanked], CONLLU, truth), TREE);
    assert_eq!(filled(&[&blanked.replace('\n', "\r\n")], CONLLU, truth), TREE.replace('\n', "\r\n"));
    assert_eq!(filled(&[TREE], CONLLU, truth), TREE);
}

#[test]
fn a_relation_is_left_blank_where_no_head_is_found() {
    let blanked = TREE.replace("3\tadvmod", "_\t_");
    let lost = |concept: &str, _: &str| if concept == HEAD { false.into() } else { "obj".into() };
    assert_eq!(filled(&[&blanked], CONLLU, lost), blanked);
}

#[test]
fn only_blanks_are_filled_and_files_stay_apart() {
    let answer = |concept: &str, ids: &str| format!("{concept}{ids}").as_str().into();
    let text = filled(&["# # _\n_  _\tO", "go _ _\n"], CONLL2000, answer);
    assert_eq!(text, "# # chunk1\n_  tag2\tO\n\ngo tag1 chunk1\n");
}

#[test]
fn labels_are_observations_except_in_learning() {
    let learned = open(&[TREE], CONLLU, Purpose::Learn).unwrap().data;
    assert_eq!(learned.world.attributes().keys().map(|name| &**name).collect::<Vec<_>>(), ["form"]);
    assert_eq!(learned.world.relations().keys().map(|name| &**name).collect::<Vec<_>>(), ["next"]);
    assert_eq!(learned.concept(HEAD).unwrap().truths().count(), 2);
    let tested = open(&[TREE, TREE], CONLLU, Purpose::Test).unwrap().data.world;
    assert_eq!(tested.attributes()["upos"].value(2), Some(Value::from("VERB")));
    assert!(tested.relations()[HEAD].contains(&[2, 2]) && tested.scene("s1#2").is_some());
}

#[test]
fn a_malformed_line_gets_its_file_and_number() {
    let faults = [
        (TREE.replace("\tdo\t", " do "), CONLLU, "file0:4: expected 10 columns"),
        (TREE.replace("\tdo\t", "\t\t"), CONLLU, "file0:4: column 3 is empty"),
        (TREE.replace("3\taux", "4\taux"), CONLLU, "file0:4: HEAD is 4"),
        (TREE.replace("3\taux", "1\taux"), CONLLU, "file0:4: HEAD is \"1\""),
        (TREE.replace("\n\n", "\n").repeat(2), CONLLU, "file0:11: expected word 4"),
        ("a DT B-NP\n\ncat NN\n".into(), CONLL2000, "file0:3: expected a word, a tag and a chunk"),
        ("a DT B-NP\r\rcat NN\r".into(), CONLL2000, "file0:3: expected a word, a tag and a chunk"),
        ("# only a comment\n".into(), CONLLU, "file0: the file has no sentence"),
    ];
    for (text, format, message) in faults {
        let error = open(&[&text], format, Purpose::Learn).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
