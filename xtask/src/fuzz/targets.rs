//! What is fuzzed. A new parser needs one entry in [`TARGETS`].

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use rand::Rng;
use scale::{Model, Question};
use scale_core::{Data, Network, Tuples, World};
use scale_domains::{Curriculum, Options, chess};
use scale_eval::{Evaluator, TopDown};
use scale_io::{ModelFile, Prediction, Purpose, Request};

use crate::options::workspace;

/// The name and contents of each file of one input.
pub type Case = Vec<(&'static str, Vec<u8>)>;

pub struct Target {
    pub name: &'static str,
    /// Valid inputs, all with files of the same names.
    pub seeds: fn() -> Result<Vec<Case>>,
    /// Pieces of the format, for the mutations to use.
    pub words: &'static [&'static str],
    /// Turns mutated bytes into the file, so that a checksum does not hide what is behind it.
    pub seal: fn(&[u8]) -> Vec<u8>,
    /// Reads the case in a folder. It may refuse it, but not panic or hang.
    pub run: fn(&Path) -> Result<()>,
}

const TEXT: Target = Target { name: "", seeds: || Ok(Vec::new()), words: &[], seal: <[u8]>::to_vec, run: |_| Ok(()) };

pub const TARGETS: &[Target] = &[
    Target {
        name: "jsonl",
        seeds: || one("data.jsonl", JSONL),
        words: &["{", "}", "[", "]", ",", ":", "null", "true", "{\"a\":", "\"id\":1,", "\\ud800", "forall", "facts"],
        run: |folder| read(folder.join("data.jsonl"), &[]),
        ..TEXT
    },
    Target {
        name: "table",
        seeds: || Ok(TABLES.map(|text| vec![("data.csv", text.into())]).into()),
        words: TABLE_WORDS,
        run: |folder| read(folder.join("data.csv"), &[]),
        ..TEXT
    },
    Target {
        name: "linked",
        seeds: || Ok(vec![LINKED.map(|(name, text)| (name, text.into())).into()]),
        words: TABLE_WORDS,
        run: |folder| read(folder.into(), &["ratings.liked"]).and(read(folder.into(), &["orders.late"])),
        ..TEXT
    },
    Target {
        name: "conllu",
        seeds: || one("data.conllu", CONLLU),
        words: &["\t", "_", "\n\n", "#", "2-3", "1.1", "root"],
        run: |folder| read(folder.join("data.conllu"), &[]),
        ..TEXT
    },
    Target {
        name: "conll2000",
        seeds: || one("data.conll2000", "The DT B-NP\ncat NN I-NP\nsat VBD B-VP\n. . O\n\nGo VB _\n"),
        words: &["_", "\n\n", "B-", "I-", "O"],
        run: |folder| read(folder.join("data.conll2000"), &[]),
        ..TEXT
    },
    Target {
        name: "fen",
        seeds: || one("data.epd", POSITIONS),
        words: CHESS_WORDS,
        run: |folder| replay(&folder.join("data.epd")),
        ..TEXT
    },
    Target {
        name: "pgn",
        seeds: || one("data.pgn", GAMES),
        words: CHESS_WORDS,
        run: |folder| replay(&folder.join("data.pgn")),
        ..TEXT
    },
    Target {
        name: "puzzles",
        seeds: || one("data.csv", PUZZLES),
        words: CHESS_WORDS,
        run: |folder| replay(&folder.join("data.csv")),
        ..TEXT
    },
    Target { name: "model", seeds: models, words: &[], seal: seal_model, run: use_model },
    Target {
        name: "theory",
        seeds: || {
            ["plants", "robot"].iter().map(|n| Ok(vec![("theory.why", file(&format!("domains/{n}.why"))?)])).collect()
        },
        words: &["(", ")", ",", ".", ":", "not ", "->", "=", "#", "X"],
        run: |folder| Ok(fs::read_to_string(folder.join("theory.why"))?.parse::<scale_why::Theory>().map(drop)?),
        ..TEXT
    },
    Target {
        name: "curriculum",
        seeds: || one("domain.concepts", CURRICULUM),
        words: &[
            "(", ")", ",", ":", "not ", " and ", " or ", "no X: ", "some Y: ", "all Z: ", "!=", "-", "\n    ", "[",
            "step ",
        ],
        run: |folder| teach(&fs::read_to_string(folder.join("domain.concepts"))?),
        ..TEXT
    },
    Target {
        name: "prolog",
        seeds: || Ok(vec![vec![("bk.pl", BACKGROUND.into()), ("exs.pl", EXAMPLES.into())]]),
        words: &[
            "(", ")", "[", "]", "|", ",", ";", ".\n", ":-", "\\+", "X", "_", "0'", "/*", " is ", "=<", "-", "\\x41\\",
            "{",
        ],
        run: |folder| {
            let [background, examples] = ["bk.pl", "exs.pl"].map(|name| fs::read_to_string(folder.join(name)));
            Ok(scale_io::prolog::parse(&background?, &examples?).map(drop)?)
        },
        ..TEXT
    },
    Target {
        name: "question",
        seeds: || Ok(QUESTIONS.map(|text| vec![("question.txt", text.into())]).into()),
        words: &["(", ")", ",", "?", "?x", "=", "\\u{", "}", "base", "choice", "high", "."],
        run: |folder| ask(&fs::read_to_string(folder.join("question.txt"))?),
        ..TEXT
    },
];

const CURRICULUM: &str = "[Heights]
base taller(A, B): A is taller than B
    height(A) > height(B)
step near(A, B): they are about as tall
    height(A) - height(B) < 5 and not taller(B, A) and A != B
rule tallest(A): nobody is taller than A
    (no X: taller(X, A)) or at least 2 of (near(A, A), height(A) = 160, some Y: near(A, Y))
";

const BACKGROUND: &str = r#":- style_check(-discontiguous).
% Facts, and rules to unfold.
parent(ann, bob). parent(bob, 'Cy D'). age(ann, 70). age(bob, 4.5e1). tag(f(a), [1, 2|[3]], "text"). sunny.
above(X, Y) :- parent(X, Y).
above(X, Z) :- parent(X, Y), above(Y, Z). /* recursive */
senior(X) :- age(X, N), M is N * 2 - 1, M >= 100, \+ parent(_, X).
"#;

const EXAMPLES: &str = "pos(kin(ann, bob)).\nneg(kin(bob, ann)).\npos(kin(ann, 'Cy D')).\n";

const QUESTIONS: [&str; 4] = ["base(a,b)", "choice(?x, ?x) = high.", r#""c\u{31}" ('a', "\u{62}")"#, "c0"];

/// Reads declarations, and draws examples of them.
fn teach(text: &str) -> Result<()> {
    let curriculum = Curriculum::new(text, &[], |scene, random| {
        for name in ["ann", "bob", "cy"] {
            scene.object(name).set("height", random.random_range(150..170));
        }
    })?;
    Ok(curriculum.data(&Options { scenes: 1, examples: 4, ..Options::default() }).map(drop)?)
}

/// Reads a question, and answers it both ways.
fn ask(text: &str) -> Result<()> {
    static KNOWN: LazyLock<(Model, Data)> = LazyLock::new(|| {
        let model = Model::load(workspace().join("tests/fixtures/features-v1.scale")).expect("the fixture loads");
        (model, scale_io::jsonl::parse(JSONL).expect("the seed is valid"))
    });
    let question = Question::new(&KNOWN.0, &KNOWN.1.world, None, text)?;
    let _ = (question.explain(), question.all());
    Ok(())
}

const JSONL: &str = r#"{"scene":"s","attributes":{"wet":true,"size":4},"objects":{"a":{"type":"block","size":1},"b":{"type":"block","size":2.5},"c":{"size":null}},"facts":{"on":[["a","b"],["b","c"],["c","floor"]],"cost":[["a",3]]}}
{"scene":"t","objects":{"a":{"size":"large"}},"facts":{"rain":[[]]}}
{"concept":"above","scene":"s","args":["a","b"],"label":true,"quantifier":"exists","id":[1]}
{"concept":"above","scene":"t","args":["a",7],"label":false,"note":{"by":"x"}}
{"concept":"kind","scene":"s","args":[],"label":"tower"}
"#;

const TABLES: [&str; 2] = [
    "id,size,day,ok,city,y\na,1.5,2024-01-31,true,\"Rome, IT\",yes\nb,,2024-02-01 10:30+01:00,false,?,no\nc,-7,,true,Oslo,\n",
    "Title;;\r\n\r\nprice;day;class\r\n1.234,50 €;31/01/24;1\r\n(12);3 Feb 2024;2\r\n5%;;3\r\n",
];

const TABLE_WORDS: &[&str] =
    &[",", ";", "\t", "\"", "\r\n", "NA", "id", "user_id", "type", "01/02/2024", "1,234", "=", "$"];

const LINKED: [(&str, &str); 5] = [
    ("users.csv", "id,type,parent_id\n1,staff,\n2,guest,1\n"),
    ("items.csv", "sku,price\npen,1.5\nink,2\n"),
    ("orders.csv", "id,user_id,day,late\n1,2,2024-01-31,yes\n2,1,2024-02-01,no\n"),
    ("contains.csv", "order_id,sku\n1,pen\n2,ink\n"),
    ("ratings.csv", "user_id,item,stars,liked\n1,pen,5,1\n2,ink,2,0\n"),
];

const CONLLU: &str = "# text = Cats don't\n1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n\
                      2\tdo\tdo\tVERB\t_\t_\t0\troot\t_\t_\n3\tn't\tnot\tPART\t_\t_\t2\tadvmod\t_\t_\n\n\
                      1\tGo\t_\t_\t_\t_\t_\t_\t_\t_\n\n";

const CHESS_WORDS: &[&str] =
    &["/", "K", "k", "P", "8", "9", "e3", "O-O", "e8=Q", "{", "}", "(", ")", "[", "$1", ";", "1-0", "--"];

const POSITIONS: &str = "r3k2r/8/8/3pP3/8/8/8/R3K2R w KQkq d6 0 9\n4k3/P7/8/8/8/8/8/4K3 w - - bm a8=Q+; id \"one\";\n";

const GAMES: &str = "[Event \"a\"]\n\n1. e4 e5 2. Nf3 {so} Nc6 (2... d6 $2) 3. Bb5 a6!? 4. O-O 1-0\n\n\
                     [FEN \"4k3/P7/8/8/8/8/8/4K3 w - - 0 1\"]\n\n1. a8=Q+ Ke7 *\n";

const PUZZLES: &str =
    "PuzzleId,FEN,Moves,Rating,Themes\np1,4k3/P7/8/8/8/8/8/4K2R b K - 0 1,e8d7 a7a8q d7e6 e1g1,900,fork short\n";

fn one(name: &'static str, text: &str) -> Result<Vec<Case>> {
    Ok(vec![vec![(name, text.into())]])
}

/// Reads chess records, and makes a scene of each position.
fn replay(path: &Path) -> Result<()> {
    let positions: Vec<_> = chess::read(path)?.iter().flat_map(|record| record.positions()).take(200).collect();
    chess::world(&positions);
    Ok(())
}

fn file(path: &str) -> Result<Vec<u8>> {
    Ok(fs::read(workspace().join(path))?)
}

/// Reads data for learning, then again for predicting, and fills it in.
fn read(path: PathBuf, targets: &[&str]) -> Result<()> {
    let mut request = Request::new([&path], Purpose::Learn);
    request.tables.targets = targets.iter().map(ToString::to_string).collect();
    let schema = request.read()?.schema;
    let dataset = Request { schema, ..Request::new([&path], Purpose::Predict) }.read()?;
    let mut predictions = Vec::new();
    for examples in &dataset.data.concepts {
        let label = &examples.values[0];
        predictions.extend((0..examples.len()).map(|row| Prediction { examples, row, label, probability: 0.5 }));
    }
    predictions.sort_by_key(|prediction| prediction.examples.positions[prediction.row]);
    Ok(dataset.form.iter().try_for_each(|form| form.fill(&predictions, &mut std::io::sink()))?)
}

/// The magic number and version of a model file, and the whole of its header.
const MODEL_PREFIX: &[u8] = b"\x89SCALE\r\n\x01\0\0\0";
const MODEL_HEADER: usize = MODEL_PREFIX.len() + 8;

fn models() -> Result<Vec<Case>> {
    let mut paths: Vec<PathBuf> =
        workspace().join("tests/fixtures").read_dir()?.map(|e| Ok(e?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "scale"));
    paths.sort();
    paths.iter().map(|path| Ok(vec![("model.scale", fs::read(path)?.split_off(MODEL_HEADER))])).collect()
}

fn seal_model(contents: &[u8]) -> Vec<u8> {
    [MODEL_PREFIX, &(contents.len() as u32).to_le_bytes(), &crc32fast::hash(contents).to_le_bytes(), contents].concat()
}

/// Whatever loads must also be shown and evaluated, and its schema must read data, without a panic.
fn use_model(folder: &Path) -> Result<()> {
    let ModelFile { network, schema } = ModelFile::load(&folder.join("model.scale"))?;
    let ids: Vec<_> = network.ids().collect();
    let _ = (scale_report::text(&network, &ids), scale_report::prolog(&network, &ids));
    scale_report::html("model", &network, &ids);
    evaluate(&network, &scale_io::jsonl::parse(JSONL)?.world);
    if network.concepts.iter().any(|concept| concept.definition.wide().is_some()) {
        let text = folder.join("text.conllu");
        if !text.exists() {
            fs::write(&text, CONLLU)?;
        }
        evaluate(&network, &Request::new([text], Purpose::Predict).read()?.data.world);
    } else if schema != scale_io::Schema::default() {
        let _ = Request { schema, ..Request::new([workspace().join("domains/shop")], Purpose::Test) }.read();
    }
    Ok(())
}

fn evaluate(network: &Network, world: &World) {
    let (evaluator, mut top_down) = (Evaluator::new(world), TopDown::new(world, network));
    for id in network.ids() {
        let args: Vec<u32> = world.objects(0).skip(1).cycle().take(network[id].arity()).collect();
        for answer in evaluator.answers(network, id, &Tuples::one(0, &args)) {
            network[id].definition.label(answer.answer);
            network[id].support.probability(answer.answer, answer.score);
        }
        scale_report::proof_text(world, network, &top_down.trace(id, 0, &args, 4));
    }
}
