"""Chess, from board geometry up to forks and pins, on positions from real games.

Attacks, checks and pins are labelled by python-chess.
"""

import csv
import random
from collections.abc import Iterator
from pathlib import Path

import chess
import numpy as np

from curriculum import Scene, conjunction, dense, emit, parser

POSITIONS = 1000
FILE, RANK = np.arange(64) % 8, np.arange(64) // 8
DF, DR = FILE[None, :] - FILE[:, None], RANK[None, :] - RANK[:, None]


def chain(ab: np.ndarray, bc: np.ndarray) -> np.ndarray:
    return ab[:, :, None] & bc[None, :, :]


def geometry() -> tuple[dict, dict]:
    """Concepts that do not depend on the pieces: the named ones, and the stepping stones."""
    same = (DF == 0) & (DR == 0)
    east, north = chain(DF > 0, DF > 0), chain(DR > 0, DR > 0)
    lines = {"file": DF == 0, "rank": DR == 0, "rising": DF == DR, "falling": DF == -DR}
    between = np.zeros((64, 64, 64), bool)
    for a in range(64):
        for b in range(64):
            between[a, list(chess.SquareSet.between(a, b)), b] = True
    named = {
        "same_file": DF == 0,
        "same_rank": DR == 0,
        "straight": ((DF == 0) | (DR == 0)) & ~same,
        "diagonal": (abs(DF) == abs(DR)) & ~same,
        "king_step": np.maximum(abs(DF), abs(DR)) == 1,
        "knight_step": abs(DF * DR) == 2,
        "neighbour_file": abs(DF) == 1,
        "between": between,
    }
    stones = {
        "left_of": DF > 0,
        "below": DR > 0,
        "two_left_of": DF > 1,
        "two_below": DR > 1,
        "three_left_of": DF > 2,
        "three_below": DR > 2,
        "same_square": same,
        "under_rising": DR > DF,
        "under_falling": DR > -DF,
        "same_rising": DF == DR,
        "same_falling": DF == -DR,
        "within_two": np.maximum(abs(DF), abs(DR)) <= 2,
        "eastward": east,
        "northward": north,
        "spans": east | east.T | north | north.T,
        **{f"on_one_{name}": chain(line, line) for name, line in lines.items()},
        "collinear": np.any([chain(line, line) for line in lines.values()], axis=0),
    }
    return named, stones


NAMED, STONES = geometry()
FIXED = {n: dense(t) for n, t in NAMED.items()} | {n: dense(t, helper=True) for n, t in STONES.items()}


def scene(name: str, board: chess.Board) -> Scene:
    def squares(mask: int) -> np.ndarray:
        return np.array(chess.SquareSet(mask).tolist())

    white, black = squares(board.occupied_co[chess.WHITE]), squares(board.occupied_co[chess.BLACK])
    pawn, knight, bishop = squares(board.pawns), squares(board.knights), squares(board.bishops)
    rook, queen, king = squares(board.rooks), squares(board.queens), squares(board.kings)
    occupied, slider = white | black, bishop | rook | queen
    attacks = np.array([squares(board.attacks_mask(s)) for s in range(64)])
    enemies = np.outer(white, black) | np.outer(black, white)
    friends = np.outer(white, white) | np.outer(black, black)
    threatens, defends = attacks & enemies, attacks & friends
    blocks = NAMED["between"] & occupied[None, :, None]
    clear = ~blocks.any(axis=1)
    fork = threatens[:, :, None] & threatens[:, None, :] & ~np.eye(64, dtype=bool)
    pin_parts = threatens[:, :, None], slider[:, None, None], clear, friends, king, NAMED["between"]
    pin = chain(threatens & slider[:, None], clear & friends & king) & NAMED["between"]
    pawn_mates = np.outer(pawn, pawn) & friends
    doubled, flanked = pawn_mates & NAMED["same_file"] & (DR != 0), pawn_mates & NAMED["neighbour_file"]
    ahead = (white[:, None] & (DR > 0)) | (black[:, None] & (DR < 0))
    stops = np.outer(pawn, pawn) & enemies & ahead & (abs(DF) <= 1)
    pinned = np.array([bool(occupied[s]) and board.is_pinned(bool(white[s]), s) for s in range(64)])
    checked = np.array([bool(king[s]) and board.is_attacked_by(not white[s], s) for s in range(64)])

    named = {
        "occupied": occupied,
        "white": white,
        "black": black,
        "pawn": pawn,
        "knight": knight,
        "king": king,
        "slider": slider,
        "enemies": enemies,
        "friends": friends,
        "diagonal_attack": attacks & (bishop | queen)[:, None] & NAMED["diagonal"],
        "straight_attack": attacks & (rook | queen)[:, None] & NAMED["straight"],
        "knight_attack": attacks & knight[:, None],
        "king_attack": attacks & king[:, None],
        "pawn_attack": attacks & pawn[:, None],
        "attacks": attacks,
        "threatens": threatens,
        "defends": defends,
        "hanging": threatens.any(axis=0) & ~defends.any(axis=0),
        "checks": threatens & king,
        "fork": fork,
        "knight_fork": fork & knight[:, None, None],
        "ahead": ahead,
    }
    quantified = {
        "path_clear": (clear, "forall"),
        "threatened": (threatens.any(axis=0), "exists"),
        "defended": (defends.any(axis=0), "exists"),
        "in_check": (checked, "exists"),
        "forks": (fork.any(axis=2), "exists"),
        "forker": (fork.any(axis=(1, 2)), "exists"),
        "pins": (pin.any(axis=2), "exists"),
        "pinned": (pinned, "exists"),
        "doubled_pawn": (doubled.any(axis=1), "exists"),
        "isolated_pawn": (pawn & ~flanked.any(axis=1), "forall"),
        "passed_pawn": (pawn & ~stops.any(axis=1), "forall"),
    }
    stones = {
        "moves_diagonally": bishop | queen,
        "moves_straight": rook | queen,
        "white_and_black": np.outer(white, black),
        "both_white": np.outer(white, white),
        "both_black": np.outer(black, black),
        "white_ahead": white[:, None] & (DR > 0),
        "black_ahead": black[:, None] & (DR < 0),
        "blocks": blocks,
        "doubled_with": doubled,
        "flanked_by": flanked,
        "stopped_by": stops,
    }
    concepts = FIXED | {n: dense(t) for n, t in named.items()}
    concepts["pin"] = conjunction(*pin_parts) if pin.any() else dense(pin)
    concepts |= {n: dense(t, quantifier=q) for n, (t, q) in quantified.items()}
    concepts |= {n: dense(t, helper=True) for n, t in stones.items()}

    objects = {}
    for s in range(64):
        piece = board.piece_at(s)
        objects[chess.square_name(s)] = {
            "type": "square",
            "file": int(FILE[s]) + 1,
            "rank": int(RANK[s]) + 1,
            "piece": chess.piece_name(piece.piece_type) if piece else "none",
            "side": chess.COLOR_NAMES[piece.color] if piece else "none",
        }
    pieces = np.flatnonzero(occupied).tolist()

    def near(square: int, rng: random.Random) -> int:
        ring = np.flatnonzero(STONES["within_two"][square]).tolist()
        return rng.choice(pieces if rng.random() < 0.6 else ring)

    return Scene(name, objects, concepts, near=near)


def main() -> None:
    p = parser(__doc__)
    p.add_argument(
        "--puzzles", type=Path, required=True, help="Lichess puzzle CSV with a header, of 2,000 rows or more"
    )
    options = p.parse_args()
    rng = random.Random(options.seed)
    with options.puzzles.open() as source:
        rows = rng.sample(list(csv.DictReader(source)), 2 * POSITIONS)

    def scenes(part: list[dict]) -> Iterator[Scene]:
        for row in part:
            board, moves = chess.Board(row["FEN"]), row["Moves"].split()
            for move in moves[: rng.randint(0, len(moves))]:
                board.push_uci(move)
            yield scene(row["PuzzleId"], board)

    emit(options, scenes(rows[:POSITIONS]), scenes(rows[POSITIONS:]), POSITIONS)


if __name__ == "__main__":
    main()
