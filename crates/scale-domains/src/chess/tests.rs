//! The declared truth against the chess library's, and the tables against the plain reading of the definitions.

use std::collections::BTreeSet;

use cozy_chess::GameStatus;
use cozy_chess::util::display_uci_move;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scale_core::Oracle;

use super::*;
use crate::truth::Truth;
use crate::{Kind, Options};

/// The true tuples of a concept in the loaded scene, each as its squares run together.
fn instances(curriculum: &Curriculum, truth: &Truth, name: &str) -> BTreeSet<String> {
    let concept = curriculum.concept(name).unwrap();
    let spell = |args: [u8; 5]| args[..concept.arity()].iter().map(|&at| square(at.into()).to_string()).collect();
    truth.table(concept.node).tuples().map(spell).collect()
}

#[test]
fn the_rules_agree_with_the_chess_library() {
    let (curriculum, mut rng) = (curriculum(), ChaCha8Rng::seed_from_u64(1));
    let boards: Vec<Board> = (0..2000).map(|_| play::position(&mut rng)).collect();
    let world = world(&boards);
    let mut truth = Truth::new(&curriculum.theory, &world);
    for (scene, board) in (0..).zip(&boards) {
        truth.load(scene);
        let found = |name| instances(&curriculum, &truth, name);
        let legal = play::moves(board).into_iter().map(|legal| display_uci_move(board, legal).to_string()[..4].into());
        assert_eq!(found("legal_move"), legal.collect(), "{board}");
        assert_eq!(found("checker"), board.checkers().iter().map(|square| square.to_string()).collect(), "{board}");
        assert_eq!(found("double_check").is_empty(), board.checkers().len() < 2, "{board}");
        assert_eq!(found("checkmate").is_empty(), board.status() != GameStatus::Won, "{board}");
        let stalemate = play::moves(board).is_empty() && board.checkers().is_empty();
        assert_eq!(found("stalemate").is_empty(), !stalemate, "{board}");
        let pinned = found("pinned").iter().map(|name| name.parse().unwrap()).collect::<cozy_chess::BitBoard>();
        let own = board.colors(board.side_to_move());
        assert_eq!(pinned & own, board.pinned() & own, "{board}");
    }
}

#[test]
fn textbook_positions_show_their_patterns_and_no_others_of_that_name() {
    let cases = [
        ("r3k3/2N5/8/8/8/8/8/4K3 b - -", "fork", "c7a8e8 c7e8a8"),
        ("4k3/8/2n5/1B6/8/8/8/4K3 b - -", "absolute_pin", "b5c6e8"),
        ("3qk3/8/5n2/6B1/8/8/8/4K3 b - -", "relative_pin", "g5f6d8"),
        ("4q3/8/8/4k3/8/8/8/K3R3 b - -", "skewer", "e1e5e8"),
        ("4k3/8/8/8/4N3/8/8/K3R3 w - -", "discovered_check", "e1e4e8"),
        ("3r2k1/8/8/3n4/8/2N5/8/K7 w - -", "hanging", "c3"),
        ("3r2k1/8/8/3n4/4P3/8/8/K7 w - -", "en_prise", "d5"),
        ("4k3/8/2r5/1B6/8/8/8/K7 b - -", "winning_pin", "b5c6"),
        ("4k3/1p6/2n5/1B2Q3/8/8/8/K7 b - -", "pinned_attacker", "b5c6e5"),
        ("k1n1n3/3q4/8/8/8/8/8/1KR1R3 w - -", "overloaded_defender", "d7c8e8 d7e8c8"),
        ("3R2k1/5ppp/8/8/8/8/8/K7 b - -", "back_rank_mate", "g8"),
        ("6rk/5Npp/8/8/8/8/8/K7 b - -", "smothered_mate", "h8"),
        ("8/8/8/K1Pp3r/8/8/8/7k w - d6", "passing_exposes_king", "c5d6"),
        ("4k3/5p2/8/P7/2P5/2P3P1/6P1/4K3 w - -", "passed_pawn", "a5 c3 c4"),
        ("4k3/8/3p4/2p1p3/4P3/8/8/4K3 w - -", "backward_pawn", "d6"),
        ("4k3/6p1/8/3N1N2/4P3/8/8/4K3 w - -", "outpost", "d5"),
        ("2b1k3/8/8/8/8/8/8/2B1KB2 w - -", "bishop_pair", "f1c1"),
        ("r5k1/5p2/8/8/8/8/5PP1/3R2K1 w - -", "sheltered_king", "g1"),
        ("8/8/4k3/8/4K3/8/8/8 b - -", "opposition", "e4e6"),
    ];
    let curriculum = curriculum();
    for (fen, name, expected) in cases {
        let world = world([&parse_fen(fen).unwrap()]);
        let mut truth = Truth::new(&curriculum.theory, &world);
        truth.load(0);
        assert_eq!(instances(&curriculum, &truth, name), expected.split(' ').map(String::from).collect(), "{name}");
    }
}

#[test]
fn every_concept_gets_both_labels_and_the_oracle_agrees_with_them() {
    let curriculum = curriculum();
    let data = curriculum.data(&Options { scenes: 600, examples: 6, ..Options::default() }).unwrap();
    assert_eq!(data.concepts.len(), curriculum.concepts().len());
    assert!(curriculum.concepts().iter().filter(|concept| concept.kind != Kind::Step).count() >= 100);
    for examples in &data.concepts {
        assert!((1..examples.len()).contains(&examples.truths().count()), "{}", examples.name);
        for row in 0..examples.len() {
            let (scene, args) = (examples.tuples.scenes[row], examples.tuples.args(row));
            let label = curriculum.label(&data.world, &examples.name, scene, &args);
            assert_eq!(label.as_ref(), examples.label(row), "{}", examples.name);
        }
    }
}

#[test]
fn tables_agree_with_the_plain_reading_of_each_definition() {
    let (curriculum, mut rng) = (curriculum(), ChaCha8Rng::seed_from_u64(2));
    let world = curriculum.world(2, crate::Split::Test, 60).unwrap();
    let mut truth = Truth::new(&curriculum.theory, &world);
    for scene in 0..60 {
        truth.load(scene);
        for (at, node) in curriculum.theory.nodes.iter().enumerate() {
            for _ in 0..20 {
                let mut args = truth.table(at).any_tuple(&mut rng).unwrap_or_default();
                args[..node.arity]
                    .iter_mut()
                    .for_each(|arg| *arg = if rng.random() { *arg } else { rng.random_range(0..64) });
                assert_eq!(truth.holds(at, &args), truth.holds_plainly(at, &args), "{node:?}");
            }
        }
    }
}

/// Each record of a file of that name: its name, its last position and its number of moves.
fn records(name: &str, text: &str) -> Result<Vec<(String, String, usize)>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    let summary =
        |record: Record| (record.name.clone(), record.positions().last().unwrap().to_string(), record.moves.len());
    Ok(read(&path).map_err(|error| error.to_string())?.into_iter().map(summary).collect())
}

#[test]
fn each_format_gives_its_positions() {
    let (start, castled) = ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "2kr3r/8/8/8/8/8/8/R4RK1 w - - 2 2");
    for (file, text, name, moves) in [
        ("a.epd", format!("\u{feff}# none\r\n{castled} bm Ra8+; id \"x;y\";\r\n"), "x;y", 0),
        ("a.fen", castled.replace('-', "–"), "line 1", 0),
        ("a.pgn", format!("[FEN \"{start}\"]\n1.O-O $1 {{ ) }} (1. Ra2 (1. Ra3)) 1... 0-0-0 *"), "game 1", 2),
        ("a.csv", format!("Moves;FEN;Puzzle ID\ne1g1 e8c8;{start};p\n"), "p", 1),
    ] {
        assert_eq!(records(file, &text), Ok(vec![(name.into(), castled.into(), moves)]), "{file}");
    }
}

#[test]
fn a_bad_record_is_refused_with_its_line_and_cause() {
    for (file, text, expected) in [
        ("a.fen", "\n8/8/8/8/8/8/8/Kk6 w - -", "a.fen:2: the kings stand side by side"),
        ("a.fen", "8/8/8/8/8/8/K1k5 w - -", "a.fen:1: a FEN starts with eight ranks"),
        ("a.pgn", "1. e4 e5\n2. Ke3", "a.pgn:2: \"Ke3\" is no legal move"),
        ("a.pgn", "1. e4 {", "a.pgn:1: this comment is never closed"),
        ("a.csv", "a,b\n1,2\n", "with a column named FEN"),
        ("a.pgn", "", "there is no position in it"),
    ] {
        let error = records(file, text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
