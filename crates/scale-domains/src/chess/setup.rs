//! Random set-ups, each built round a motif that is rare in games.

use cozy_chess::Piece::{Bishop, King, Knight, Pawn, Queen, Rook};
use cozy_chess::{BitBoard, Board, BoardBuilder, Color, File, Piece, Rank, Square, get_king_moves, get_knight_moves};
use rand::Rng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

const DIRECTIONS: [(i8, i8); 8] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
const MEN: [Piece; 10] = [Pawn, Pawn, Pawn, Pawn, Knight, Knight, Bishop, Bishop, Rook, Queen];
const OFFICERS: [Piece; 6] = [Knight, Knight, Bishop, Rook, Rook, Queen];

/// Pieces on a board, which may not yet make a legal position.
pub(super) struct Setup {
    builder: BoardBuilder,
    /// The side that makes the last move, and the side that must answer it.
    sides: [Color; 2],
    /// The squares that hold a piece or must stay empty.
    taken: BitBoard,
}

fn pick<T: Copy>(items: &[T], rng: &mut ChaCha8Rng) -> T {
    items[rng.random_range(0..items.len())]
}

impl Setup {
    fn new(rng: &mut ChaCha8Rng) -> Setup {
        let attacker = pick(&Color::ALL, rng);
        let builder = BoardBuilder { side_to_move: attacker, ..BoardBuilder::empty() };
        Setup { builder, sides: [attacker, !attacker], taken: BitBoard::EMPTY }
    }

    /// The position, if it is legal.
    pub fn board(&self) -> Option<Board> {
        self.builder.build().ok().filter(|board| !super::fen::kings_touch(board) && board.checkers().len() <= 2)
    }

    /// Puts a piece on a square, unless that is taken or is no place for a pawn.
    fn put(&mut self, piece: Piece, side: Color, square: Option<Square>) {
        let fits = |square: &Square| piece != Pawn || !matches!(square.rank(), Rank::First | Rank::Eighth);
        if let Some(square) = square.filter(|&square| !self.taken.has(square)).filter(fits) {
            *self.builder.square_mut(square) = Some((piece, side));
            self.taken |= square.bitboard();
        }
    }

    fn free(&self, among: BitBoard, rng: &mut ChaCha8Rng) -> Option<Square> {
        (among - self.taken).iter().choose(rng)
    }

    fn scatter(&mut self, pieces: &[Piece], sides: &[Color], count: usize, rng: &mut ChaCha8Rng) {
        (0..count).for_each(|_| self.put(pick(pieces, rng), pick(sides, rng), Some(pick(&Square::ALL, rng))));
    }

    /// Adds the kings that are missing, and up to `most` pieces anywhere.
    fn finish(mut self, most: usize, rng: &mut ChaCha8Rng) -> Setup {
        for side in Color::ALL {
            if !self.builder.board.contains(&Some((King, side))) {
                self.put(King, side, self.free(BitBoard::FULL, rng));
            }
        }
        self.scatter(&MEN, &Color::ALL, rng.random_range(0..=most), rng);
        self
    }

    /// Puts the defender's king on one side of a square, and an enemy on the other that mostly moves along that line.
    fn aim_through(&mut self, focus: Square, (files, ranks): (i8, i8), rng: &mut ChaCha8Rng) {
        let [attacker, defender] = self.sides;
        let ray = |sign: i8| (1..8).filter_map(move |n| focus.try_offset(sign * n * files, sign * n * ranks)).collect();
        let slider = if files == 0 || ranks == 0 { Rook } else { Bishop };
        self.put(King, defender, self.free(ray(1), rng));
        self.put(pick(&[slider, slider, slider, Queen, Queen, Rook, Bishop], rng), attacker, self.free(ray(-1), rng));
    }

    /// Puts a side's king on its back rank, behind three pawns and with a rook on the same rank.
    fn shelter(&mut self, side: Color, rng: &mut ChaCha8Rng) {
        let [first, second] = [Rank::First, Rank::Second].map(|rank| rank.relative_to(side).bitboard());
        let king = self.free(first, rng);
        self.put(King, side, king);
        for square in king.map_or(BitBoard::EMPTY, get_king_moves) & second {
            self.put(Pawn, side, Some(square));
        }
        self.put(Rook, side, self.free(first, rng));
    }

    /// Pieces anywhere, many of them pawns or of one kind, as after promotions.
    pub fn scattered(rng: &mut ChaCha8Rng) -> Setup {
        let mut setup = Setup::new(rng);
        setup.scatter(&[Pawn, Pawn, Pawn, Rook, Bishop], &Color::ALL, rng.random_range(0..16), rng);
        setup.scatter(&[pick(&[Queen, Queen, Rook, Bishop, Knight], rng)], &Color::ALL, rng.random_range(0..8), rng);
        setup.finish(12, rng)
    }

    /// A defender's piece between its king and an enemy.
    pub fn pinning(rng: &mut ChaCha8Rng) -> Setup {
        Setup::screened(1, rng)
    }

    /// An attacker's piece between the enemy king and a friend.
    pub fn battery(rng: &mut ChaCha8Rng) -> Setup {
        Setup::screened(0, rng)
    }

    fn screened(owner: usize, rng: &mut ChaCha8Rng) -> Setup {
        let (mut setup, focus) = (Setup::new(rng), pick(&Square::ALL, rng));
        setup.put(pick(&MEN, rng), setup.sides[owner], Some(focus));
        setup.aim_through(focus, pick(&DIRECTIONS, rng), rng);
        setup.finish(12, rng)
    }

    /// The defender's king and queen, both a knight's move from one empty square, or both beside it.
    pub fn royal(rng: &mut ChaCha8Rng) -> Setup {
        let (mut setup, focus) = (Setup::new(rng), pick(&Square::ALL, rng));
        let [attacker, defender] = setup.sides;
        let reach = pick(&[get_knight_moves(focus), get_knight_moves(focus), get_king_moves(focus)], rng);
        setup.taken |= focus.bitboard();
        for piece in [King, Queen] {
            setup.put(piece, defender, setup.free(reach, rng));
        }
        setup.put(Knight, attacker, setup.free(get_knight_moves(focus), rng));
        setup.scatter(&OFFICERS, &[attacker], rng.random_range(0..4), rng);
        setup.finish(10, rng)
    }

    /// An ending in which the kings are close.
    pub fn ending(rng: &mut ChaCha8Rng) -> Setup {
        let (mut setup, first) = (Setup::new(rng), pick(&Square::ALL, rng));
        setup.put(King, Color::White, Some(first));
        setup.put(King, Color::Black, first.try_offset(rng.random_range(-2..=2), rng.random_range(-2..=2)));
        setup.scatter(&[Pawn], &Color::ALL, rng.random_range(0..10), rng);
        setup.finish(2, rng)
    }

    /// Kings and rooks at home, mostly with the right to castle.
    pub fn castling(rng: &mut ChaCha8Rng) -> Setup {
        let mut setup = Setup::new(rng);
        for side in Color::ALL {
            let home = |file| Some(Square::new(file, Rank::First.relative_to(side)));
            for (piece, file) in [(King, File::E), (Rook, File::A), (Rook, File::H)] {
                setup.put(piece, side, home(file));
            }
            let rights = setup.builder.castle_rights_mut(side);
            (rights.long, rights.short) = [File::A, File::H].map(|file| rng.random_bool(0.8).then_some(file)).into();
        }
        setup.scatter(&OFFICERS, &[setup.sides[0]], rng.random_range(0..3), rng);
        setup.finish(14, rng)
    }

    /// A pawn that has just gone two squares, mostly to beside an enemy pawn and on or near a line to the enemy king.
    pub fn double_push(rng: &mut ChaCha8Rng) -> Setup {
        let (mut setup, file) = (Setup::new(rng), pick(&File::ALL, rng));
        let [attacker, defender] = setup.sides;
        let [start, passed, pawn] =
            [Rank::Second, Rank::Third, Rank::Fourth].map(|r| Square::new(file, r.relative_to(attacker)));
        setup.taken |= start.bitboard() | passed.bitboard();
        (setup.builder.side_to_move, setup.builder.en_passant) = (defender, Some(passed));
        setup.put(Pawn, attacker, Some(pawn));
        let (beside, forward) = (pick(&[-1, 1], rng), if attacker == Color::White { 1 } else { -1 });
        let taker = pawn.try_offset(beside, 0);
        setup.put(Pawn, defender, taker);
        setup.put(
            pick(&MEN, rng),
            pick(&Color::ALL, rng),
            pawn.try_offset(-beside, 0).filter(|_| rng.random_bool(0.25)),
        );
        match rng.random_range(0..11) {
            0..4 => setup.aim_through(pawn, pick(&DIRECTIONS[..2], rng), rng),
            4..6 => setup.aim_through(pawn, pick(&DIRECTIONS[2..], rng), rng),
            6 => setup.aim_through(taker.unwrap_or(pawn), pick(&DIRECTIONS, rng), rng),
            7 => setup.aim_through(start, pick(&DIRECTIONS, rng), rng),
            8..10 => {
                // The pawn gives check, and a piece that is no pawn may be able to go to the square that it passed.
                setup.put(King, defender, pawn.try_offset(pick(&[-1, 1], rng), forward));
                let (piece, near) = pick(&[(Knight, get_knight_moves(passed)), (Queen, get_king_moves(passed))], rng);
                setup.put(piece, defender, setup.free(near, rng).filter(|_| rng.random_bool(0.6)));
            }
            _ => {}
        }
        setup.finish(12, rng)
    }

    /// A king on the edge, mostly on its back rank, among its own pieces and within reach of the enemy's.
    pub fn cornered(rng: &mut ChaCha8Rng) -> Setup {
        let mut setup = Setup::new(rng);
        let [attacker, defender] = setup.sides;
        let home = Rank::First.relative_to(defender).bitboard();
        let among = pick(&[home, home, home & BitBoard::CORNERS, BitBoard::EDGES, BitBoard::FULL], rng);
        let king = setup.free(among, rng);
        setup.put(King, defender, king);
        let (ahead, beside) = pick(&[(1.0, 1.0), (1.0, 0.2), (0.8, 0.8), (0.7, 0.3), (0.3, 0.3), (0.0, 0.0)], rng);
        for square in king.map_or(BitBoard::EMPTY, get_king_moves) {
            let (pieces, chance) = if home.has(square) { (&OFFICERS[..], beside) } else { (&MEN[..7], ahead) };
            setup.put(pick(pieces, rng), defender, rng.random_bool(chance).then_some(square));
        }
        if rng.random_bool(0.4) {
            setup.shelter(attacker, rng);
        }
        setup.scatter(&OFFICERS, &[attacker], rng.random_range(2..7), rng);
        setup.finish(8, rng)
    }

    /// A king against a few pieces, with at most some blocked pawns and a piece that may be pinned.
    pub fn bare(rng: &mut ChaCha8Rng) -> Setup {
        let mut setup = Setup::new(rng);
        let [attacker, defender] = setup.sides;
        if let Some(focus) = setup.free(BitBoard::FULL, rng).filter(|_| rng.random_bool(0.5)) {
            setup.put(pick(&MEN, rng), defender, Some(focus));
            setup.aim_through(focus, pick(&DIRECTIONS, rng), rng);
        }
        for _ in 0..rng.random_range(0..3) {
            let square = pick(&Square::ALL, rng);
            setup.put(Pawn, defender, Some(square));
            setup.put(pick(&MEN, rng), attacker, square.try_offset(0, if defender == Color::White { 1 } else { -1 }));
        }
        setup.scatter(&OFFICERS, &[attacker], rng.random_range(2..6), rng);
        setup.finish(0, rng)
    }
}
