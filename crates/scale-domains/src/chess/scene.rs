//! A position as a scene.

use std::sync::{Arc, LazyLock};

use cozy_chess::{Board, Color, File, Rank, Square};
use scale_core::{Attributes, Name, ObjectId, Scene, SceneId, Value, World};

/// The names and texts of a scene, made once and shared.
struct Words {
    attributes: [Name; 7],
    square: Value,
    squares: [Value; Square::NUM],
    /// In the order of [`cozy_chess::Piece`], then "none".
    pieces: [Value; 7],
    sides: [Value; 3],
}

static WORDS: LazyLock<Words> = LazyLock::new(|| Words {
    attributes: [World::TYPE, "file", "rank", "piece", "side", "castling_right", "passed_over"].map(Name::from),
    square: "square".into(),
    squares: Square::ALL.map(|square| square.to_string().into()),
    pieces: ["pawn", "knight", "bishop", "rook", "queen", "king", "none"].map(Value::from),
    sides: ["white", "black", "none"].map(Value::from),
});

/// The scene of a position.
pub fn scene(name: impl Into<Name>, board: &Board) -> Scene {
    let mut scene = Scene::new(name);
    describe(board, &mut scene);
    scene
}

/// A world whose scenes are these positions, in this order.
pub fn world<'a>(boards: impl IntoIterator<Item = &'a Board>) -> Arc<World> {
    let scenes = (0u32..).zip(boards).map(|(number, board)| scene(format!("{number:010}"), board));
    crate::world_of(scenes).expect("the scenes have different names and no facts")
}

/// The square that an object of a world of positions stands for.
pub fn square(object: ObjectId) -> Square {
    // Every scene has 64 objects, in the order of their names: a1, a2, ... h8.
    let place = object as usize % Square::NUM;
    Square::new(File::index(place / Rank::NUM), Rank::index(place % Rank::NUM))
}

/// The object that stands for a square in a scene of a world of positions.
pub fn object(scene: SceneId, square: Square) -> ObjectId {
    scene * Square::NUM as u32 + square.file() as u32 * Rank::NUM as u32 + square.rank() as u32
}

pub(super) fn describe(board: &Board, scene: &mut Scene) {
    let words = &*WORDS;
    scene.attributes.set("turn", words.sides[board.side_to_move() as usize].clone());
    let passed_over = board.en_passant().map(|file| Square::new(file, Rank::Sixth.relative_to(board.side_to_move())));
    let object = |square: Square| {
        let values = [
            words.square.clone(),
            (square.file() as i32 + 1).into(),
            (square.rank() as i32 + 1).into(),
            words.pieces[board.piece_on(square).map_or(6, |piece| piece as usize)].clone(),
            words.sides[board.color_on(square).map_or(2, |side| side as usize)].clone(),
            has_castling_right(board, square).into(),
            (passed_over == Some(square)).into(),
        ];
        (words.squares[square as usize].clone(), Attributes(words.attributes.iter().cloned().zip(values).collect()))
    };
    scene.objects = Square::ALL.into_iter().map(object).collect();
}

fn has_castling_right(board: &Board, square: Square) -> bool {
    Color::ALL.into_iter().any(|side| {
        let rights = board.castle_rights(side);
        square.rank() == Rank::First.relative_to(side) && [rights.short, rights.long].contains(&Some(square.file()))
    })
}
