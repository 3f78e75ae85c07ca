//! Positions from seeded play, biased so that every rule and its exceptions come up often.

use cozy_chess::{Board, File, Move, Piece, Rank, Square, get_king_moves, get_pawn_attacks};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::setup::Setup;

/// How many set-ups to try for one goal before settling for another kind of position.
const ATTEMPTS: usize = 400;

type Source = fn(&mut ChaCha8Rng) -> Option<Board>;

/// Each source of positions, after its share of them in percent.
const SOURCES: [(u32, Source); 13] = [
    (23, |rng| Some(game(rng))),
    (4, |rng| reach(rng, Setup::royal, in_check)),
    (3, |rng| (0..ATTEMPTS).find_map(|_| Setup::ending(rng).board())),
    (10, |rng| reach(rng, Setup::scattered, |_| true)),
    (4, |rng| reach(rng, Setup::pinning, |_| true)),
    (4, |rng| reach(rng, Setup::pinning, in_check)),
    (12, |rng| reach(rng, Setup::castling, |_| true)),
    (15, |rng| (0..ATTEMPTS).find_map(|_| Setup::double_push(rng).board())),
    (3, |rng| reach(rng, Setup::battery, |board| board.checkers().len() == 2)),
    (9, |rng| reach(rng, Setup::cornered, |board| in_check(board) && count_moves(board) == 0)),
    (3, |rng| reach(rng, Setup::cornered, |board| in_check(board) && is_smothered(board))),
    (4, |rng| reach(rng, Setup::bare, |board| !in_check(board) && count_moves(board) == 0)),
    (6, |rng| {
        let setup = if rng.random() { Setup::bare } else { Setup::cornered };
        reach(rng, setup, |board| count_moves(board) == 1)
    }),
];

/// A random position.
pub(super) fn position(rng: &mut ChaCha8Rng) -> Board {
    loop {
        let (_, source) = SOURCES.choose_weighted(rng, |source| source.0).expect("the shares are positive");
        if let Some(board) = source(rng) {
            return board;
        }
    }
}

/// Every legal move, by the chess library. Castling is the king's move to its rook.
pub fn moves(board: &Board) -> Vec<Move> {
    let mut moves = Vec::with_capacity(64);
    board.generate_moves(|more| {
        moves.extend(more);
        false
    });
    moves
}

/// The two squares of a legal move as `legal_move` has them: castling is the king's move of two files.
pub fn squares_of(board: &Board, legal: Move) -> [Square; 2] {
    let castles = board.colors(board.side_to_move()).has(legal.to);
    let side = if legal.to.file() > legal.from.file() { File::G } else { File::C };
    [legal.from, if castles { Square::new(side, legal.to.rank()) } else { legal.to }]
}

/// The position after a legal move.
pub fn after(board: &Board, legal: Move) -> Board {
    let mut board = board.clone();
    board.play_unchecked(legal);
    board
}

/// The number of legal moves, or some number above one if there are more.
fn count_moves(board: &Board) -> usize {
    let mut count = 0;
    board.generate_moves(|more| {
        count += more.len();
        count > 1
    });
    count
}

fn in_check(board: &Board) -> bool {
    !board.checkers().is_empty()
}

fn is_smothered(board: &Board) -> bool {
    get_king_moves(board.king(board.side_to_move())).is_subset(board.colors(board.side_to_move()))
}

/// A position that meets a goal, one legal move after a random set-up.
fn reach(rng: &mut ChaCha8Rng, setup: fn(&mut ChaCha8Rng) -> Setup, goal: fn(&Board) -> bool) -> Option<Board> {
    (0..ATTEMPTS).find_map(|_| {
        let board = setup(rng).board()?;
        let reaching: Vec<Move> = moves(&board).into_iter().filter(|&legal| goal(&after(&board, legal))).collect();
        reaching.choose(rng).map(|&legal| after(&board, legal))
    })
}

/// A position from a game between two careless players.
fn game(rng: &mut ChaCha8Rng) -> Board {
    let mut board = Board::default();
    for _ in 0..rng.random_range(4..120) {
        let Ok(&chosen) = moves(&board).choose_weighted(rng, |&legal| appeal(&board, legal)) else { break };
        board.play_unchecked(chosen);
    }
    board
}

/// How much a player likes a move: castle, develop, take things, and keep away from enemy pawns.
fn appeal(board: &Board, legal: Move) -> u32 {
    let side = board.side_to_move();
    let enemy_pawns = board.colored_pieces(!side, Piece::Pawn);
    let attacked_by_pawn = !(get_pawn_attacks(legal.to, side) & enemy_pawns).is_empty();
    match board.piece_on(legal.from) {
        _ if board.colors(side).has(legal.to) => 300,
        _ if board.colors(!side).has(legal.to) && !attacked_by_pawn => 60,
        Some(Piece::Pawn) => 6,
        Some(Piece::King) => 1,
        _ if attacked_by_pawn => 1,
        Some(Piece::Knight | Piece::Bishop) if legal.from.rank() == Rank::First.relative_to(side) => 30,
        _ => 5,
    }
}
