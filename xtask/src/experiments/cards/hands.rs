//! The learned poker hands against the UCI Poker Hand files.

use std::path::Path;

use anyhow::Context;
use itertools::Itertools;
use scale_core::{Network, Tuples};
use scale_domains::cards::{self, Card, Suit};
use scale_eval::Evaluator;
use scale_io::Error;

use crate::{Cell, Report, Table, row};

/// The suits, in the order in which the files number them from 1.
const SUITS: [Suit; 4] = [Suit::Hearts, Suit::Spades, Suit::Diamonds, Suit::Clubs];

/// The concept of each class, with the higher classes of which it also holds.
const CLASSES: [(&str, &[usize]); 10] = [
    ("high_card", &[]),
    ("one_pair", &[]),
    ("two_pair", &[]),
    ("three_of_a_kind", &[]),
    ("straight", &[8, 9]),
    ("flush", &[8, 9]),
    ("full_house", &[]),
    ("four_of_a_kind", &[]),
    ("straight_flush", &[9]),
    ("royal_flush", &[]),
];

/// Five cards and their class.
#[derive(Debug, PartialEq)]
pub struct Hand([Card; 5], usize);

/// Reads rows of eleven numbers. Lines before the first that starts with a digit are a header.
pub fn read(path: &Path) -> Result<Vec<Hand>, Error> {
    let text = scale_io::text::read(path)?;
    let rows = (1..).zip(text.lines()).map(|(line, row)| (line, cells(row))).filter(|(_, cells)| !cells.is_empty());
    let rows = rows.skip_while(|(_, cells)| !cells[0].starts_with(|c: char| c.is_ascii_digit()));
    let cause =
        "expected five different cards, each a suit from 1 to 4 and a rank from 1 to 13, and a class from 0 to 9";
    let hands = rows.map(|(line, cells)| hand(&cells).ok_or_else(|| Error::at_line(path, line, cause)));
    let hands: Vec<Hand> = hands.try_collect()?;
    if hands.is_empty() { Err(Error::in_file(path, "there is no hand in it")) } else { Ok(hands) }
}

fn cells(row: &str) -> Vec<&str> {
    row.split([',', ';', '\t', ' ', '"']).filter(|cell| !cell.is_empty()).collect()
}

fn hand(cells: &[&str]) -> Option<Hand> {
    let numbers: Vec<u8> = cells.iter().map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
    let [pairs @ .., class @ 0..=9] = <[u8; 11]>::try_from(numbers).ok()? else { return None };
    let card = |(&suit, &rank): (&u8, &u8)| {
        (1..=13).contains(&rank).then_some(Card { rank, suit: *SUITS.get(usize::from(suit).checked_sub(1)?)? })
    };
    let cards: Vec<Card> = pairs.iter().tuples().map(card).collect::<Option<_>>()?;
    cards.iter().all_unique().then_some(Hand(cards.try_into().ok()?, class.into()))
}

/// Adds the share of hands of which all ten concepts give the right answer.
pub fn judge(network: &Network, hands: &[Hand], report: &mut Report) -> anyhow::Result<()> {
    let scene = |(row, hand): (usize, &Hand)| cards::poker_scene(format!("{row:010}"), &hand.0);
    let (world, mut tuples) = (scale_domains::world_of(hands.iter().enumerate().map(scene))?, Tuples::new(5));
    for (scene, hand) in (0..).zip(hands) {
        let object = |card: Card| world.object(scene, &card.to_string().into()).expect("the scene has the hand");
        tuples.push(scene, &hand.0.map(object));
    }
    let (evaluator, mut right) = (Evaluator::new(&world), vec![true; hands.len()]);
    for (class, (name, higher)) in CLASSES.into_iter().enumerate() {
        let id = network.find(name).filter(|&id| network[id].arity() == 5);
        let id = id.with_context(|| format!("no concept {name} of five cards was learned"))?;
        for ((right, hand), given) in right.iter_mut().zip(hands).zip(evaluator.answers(network, id, &tuples)) {
            *right &= (given.answer == 1) == (hand.1 == class || higher.contains(&hand.1));
        }
    }
    let mut table =
        Table::new("The given poker hands, each in a scene of its own", ["class", "hands", "wrong", "right"]);
    let classes = CLASSES.iter().enumerate().map(|(class, (name, _))| (*name, class..class + 1));
    for (name, classes) in classes.chain([("all", 0..CLASSES.len())]) {
        let group = hands.iter().zip(&right).filter(|(hand, _)| classes.contains(&hand.1)).collect_vec();
        let wrong = group.iter().filter(|(_, right)| !**right).count();
        if !group.is_empty() {
            table.row(row![name, group.len(), wrong, Cell::Percent(1.0 - wrong as f64 / group.len() as f64)]);
        }
    }
    report.table(table);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_five_different_cards_and_a_class() {
        let royal = Hand([1, 10, 11, 12, 13].map(|rank| Card { rank, suit: Suit::Spades }), 9);
        assert_eq!(hand(&cells("2,1, 2,10,2,11,2,12,2,13,\"9\"")), Some(royal));
        for tail in ["2,13", "2,13,10", "2,12,0", "5,13,0", "0,13,0", "2,14,0", "2,13,0,0"] {
            assert_eq!(hand(&cells(&format!("2,1,2,10,2,11,2,12,{tail}"))), None, "{tail}");
        }
    }
}
