//! Writes made-up data in each format.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::Label;
use scale_domains::language::{CHUNK, DEPREL, HEAD, TAGS, corpus};
use scale_domains::{Options, Split, chess, write_jsonl};
use serde_json::json;

use crate::synthetic::{Family, write_file};

const REGIONS: [&str; 5] = ["north", "east", "south", "west", "islands"];

fn random(split: Split) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(split as u64)
}

pub fn ten_lines(out: &mut dyn Write) -> io::Result<()> {
    let boxes: serde_json::Value = (1..10).map(|n| (format!("b{n}"), json!({"size": n, "red": n % 3 > 0}))).collect();
    writeln!(out, "{}", json!({"scene": "shelf", "objects": boxes}))?;
    (1..10).try_for_each(|n| writeln!(out, "{}", json!({"concept": "big", "args": [format!("b{n}")], "label": n > 4})))
}

/// Chess up to forks and pins, with as many examples of each concept as there are positions.
pub fn chess(split: Split, positions: usize, path: &Path) -> anyhow::Result<()> {
    let concepts = crate::material::CHESS_PART.map(String::from).into();
    let options = Options { split, scenes: positions, examples: positions, concepts, ..Options::default() };
    let data = chess::curriculum().data(&options)?;
    write_file(path, |out| write_jsonl(&data, out))
}

/// FEN lines from games of random moves.
pub fn positions(count: usize, out: &mut dyn Write) -> io::Result<()> {
    let (mut board, mut rng) = (chess::Board::default(), random(Split::Test));
    (1..=count).try_for_each(|ply| {
        let next = chess::moves(&board).choose(&mut rng).filter(|_| ply % 80 > 0).map(|&m| chess::after(&board, m));
        board = next.unwrap_or_default();
        writeln!(out, "{board}")
    })
}

pub fn loans(split: Split, rows: usize, delimiter: char, out: &mut dyn Write) -> io::Result<()> {
    let (mut rng, mut line) =
        (random(split), |text: String| writeln!(out, "{}", text.replace(',', &delimiter.to_string())));
    line("id,age,income,debt,region,employed,owns_home,years,approved".into())?;
    for id in 1..=rows {
        let [age, income, debt, years] = [18..80, 8000..120_000, 0..40_000, 0..30].map(|range| rng.random_range(range));
        let (region, flags) = (REGIONS[rng.random_range(0..REGIONS.len())], [0.8, 0.4].map(|p| rng.random_bool(p)));
        let approved = flags[0] && income >= 40_000 && region != "islands";
        let [employed, owns, approved] = [flags[0], flags[1], approved].map(|yes| if yes { "yes" } else { "no" });
        line(format!("L{id},{age},{income},{debt}.50,{region},{employed},{owns},{years},{approved}"))?;
    }
    Ok(())
}

/// Orders, which are late if they are heavy and their customer lives on the islands or in the north.
pub fn shop(split: Split, orders: usize, folder: &Path) -> anyhow::Result<()> {
    let mut rng = random(split);
    let regions = (0..orders / 5).map(|_| rng.random_range(0..REGIONS.len())).collect_vec();
    write_file(&folder.join("customers.csv"), |out| {
        writeln!(out, "customer_id,region,member")?;
        (0..).zip(&regions).try_for_each(|(id, &at)| writeln!(out, "C{id},{},{}", REGIONS[at], rng.random::<bool>()))
    })?;
    write_file(&folder.join("orders.csv"), |out| {
        writeln!(out, "order_id,customer_id,weight,price,late")?;
        (0..orders).try_for_each(|id| {
            let [customer, weight, price] = [0..regions.len(), 1..40, 5..500].map(|range| rng.random_range(range));
            writeln!(out, "O{id},C{customer},{weight},{price},{}", weight > 10 && regions[customer] % 4 == 0)
        })
    })
}

/// Writes the background of a family, and gives its true and its false examples of `grandparent`.
fn prolog(split: Split, people: usize, background: &Path) -> anyhow::Result<[Vec<String>; 2]> {
    let family = Family::new(people, 0);
    write_file(background, |out| {
        family.parenthood().try_for_each(|(a, b)| writeln!(out, "parent(p{a},p{b})."))?;
        (0..people).try_for_each(|p| writeln!(out, "{}(p{p}).", if Family::is_male(p) { "male" } else { "female" }))
    })?;
    let examples = family.examples("grandparent", split, (people / 6).max(50));
    let atoms =
        |label| examples.iter().filter(move |e| e.1 == label).map(|e| format!("grandparent(p{},p{})", e.0[0], e.0[1]));
    Ok([true, false].map(|label| atoms(label).collect()))
}

pub fn popper(split: Split, people: usize, folder: &Path) -> anyhow::Result<()> {
    let [true_ones, false_ones] = prolog(split, people, &folder.join("bk.pl"))?;
    write_file(&folder.join("exs.pl"), |out| {
        true_ones.iter().try_for_each(|atom| writeln!(out, "pos({atom})."))?;
        false_ones.iter().try_for_each(|atom| writeln!(out, "neg({atom})."))
    })
}

pub fn aleph(split: Split, people: usize, path: &Path) -> anyhow::Result<()> {
    prolog(split, people, path)?.iter().zip(["f", "n"]).try_for_each(|(atoms, ending)| {
        write_file(&path.with_extension(ending), |out| atoms.iter().try_for_each(|atom| writeln!(out, "{atom}.")))
    })
}

/// The generated corpus as CoNLL-U or as CoNLL-2000, with `_` for every answer if it is `blank`.
pub fn conll(split: Split, sentences: usize, universal: bool, blank: bool, out: &mut dyn Write) -> io::Result<()> {
    let data = corpus(split as u64, sentences);
    let world = &data.world;
    let [tags, chunks, relations, heads] = [TAGS[0], CHUNK, DEPREL, HEAD].map(|name| {
        let mut cells = vec![if blank { "_" } else { "0" }.to_owned(); world.object_count()];
        let examples = data.concept(name).expect("the corpus has it");
        for row in (0..examples.len()).filter(|_| !blank) {
            match (examples.label(row), &examples.tuples.args(row)[..]) {
                (Some(Label::Choice(value)), &[token]) => cells[token as usize] = value.to_string(),
                (Some(Label::Truth(true)), &[token, head]) => cells[token as usize] = world.name(head).to_string(),
                _ => {}
            }
        }
        cells
    });
    for scene in 0..world.scene_count() as u32 {
        for token in world.objects(scene) {
            let (id, form) = (world.name(token), world.attributes()["form"].value(token).expect("a token has a form"));
            let [tag, chunk, relation, head] = [&tags, &chunks, &relations, &heads].map(|cells| &cells[token as usize]);
            match universal {
                true => writeln!(out, "{id}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")?,
                false => writeln!(out, "{form} {tag} {chunk}")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
