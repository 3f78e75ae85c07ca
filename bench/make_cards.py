"""Playing cards: solitaire stacking and poker hands, whose cards come in any order."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from curriculum import Relation, Scene, dense, emit, parser

SUITS = ["spades", "hearts", "clubs", "diamonds"]
RANK, SUIT = np.arange(52) % 13 + 2, np.arange(52) // 13  # the ace is 14


def shape(hand: Sequence[int]) -> list[int]:
    return sorted(Counter(RANK[c] for c in hand).values(), reverse=True)


def flush(hand: Sequence[int]) -> bool:
    return len({SUIT[c] for c in hand}) == 1


def run(hand: Sequence[int]) -> bool:
    ranks = [RANK[c] for c in hand]
    return len(set(ranks)) == 5 and bool(max(ranks) - min(ranks) == 4)


def wheel(hand: Sequence[int]) -> bool:
    return {RANK[c] for c in hand} == {14, 2, 3, 4, 5}


Test = Callable[[Sequence[int]], bool]

HANDS: dict[str, Test] = {
    "flush": flush,
    "straight": lambda h: run(h) or wheel(h),
    "one_pair": lambda h: shape(h) == [2, 1, 1, 1],
    "two_pair": lambda h: shape(h) == [2, 2, 1],
    "three_of_a_kind": lambda h: shape(h) == [3, 1, 1],
    "full_house": lambda h: shape(h) == [3, 2],
    "four_of_a_kind": lambda h: shape(h) == [4, 1],
    "straight_flush": lambda h: flush(h) and (run(h) or wheel(h)),
    "royal_flush": lambda h: flush(h) and all(RANK[c] >= 10 for c in h),
    "high_card": lambda h: shape(h)[0] == 1 and not (flush(h) or run(h) or wheel(h)),
}
HAND_STONES: dict[str, Test] = {
    "pair_or_more": lambda h: shape(h) > [1] * 5,
    "two_pair_or_more": lambda h: shape(h) >= [2, 2, 1],
    "three_or_more": lambda h: shape(h) >= [3, 1, 1],
    "full_house_or_more": lambda h: shape(h) >= [3, 2],
    "run": run,
    "wheel": wheel,
}


def deal(rng: random.Random) -> list[int]:
    """Five cards from few ranks or one suit, so that rare hands turn up."""
    low = rng.randrange(-1, 9)
    ranks = rng.choice([range(13), rng.sample(range(13), 3), [r % 13 for r in range(low, low + 5)]])
    suits = rng.choice([range(4), range(4), [rng.randrange(4)]])
    deck = [13 * s + r for s, r in product(suits, ranks)]
    return rng.sample(deck, 5) if len(deck) >= 5 else deal(rng)


def scene(rng: random.Random) -> Scene:
    red, step = SUIT % 2 == 1, RANK[None, :] - RANK[:, None]
    same_suit, differ = SUIT[:, None] == SUIT, red[:, None] != red
    ace, two = RANK == 14, RANK == 2
    follows = (step == 1) & ~ace | np.outer(ace, two)  # solitaire: the ace is low
    named = {suit: SUIT == i for i, suit in enumerate(SUITS)} | {
        "red": red,
        "ace": ace,
        "ten_or_more": RANK >= 10,
        "face": (RANK > 10) & ~ace,
        "lower": step > 0,
        "same_rank": step == 0,
        "same_suit": same_suit,
        "colours_differ": differ,
        "follows": follows,
        "column_stackable": follows & differ,
        "bank_stackable": follows & same_suit,
    }
    stones = {f"both_{suit}": np.outer(SUIT == i, SUIT == i) for i, suit in enumerate(SUITS)} | {
        "two": two,
        "six_to_king": (RANK > 5) & ~ace,
        "six_or_more": RANK > 5,
        "jack_or_more": RANK > 10,
        "red_and_black": np.outer(red, ~red),
        "two_lower": step > 1,
        "five_lower": step > 4,
        "one_lower": (step == 1) & ~ace,
        "ace_and_two": np.outer(ace, two),
    }
    concepts = {n: dense(t) for n, t in named.items()}
    concepts |= {n: dense(t, helper=True) for n, t in stones.items()}
    hands = [deal(rng) for _ in range(40_000)]
    for name, holds in (HANDS | HAND_STONES).items():
        true = np.array([h for h in hands if holds(h)])
        concepts[name] = Relation([range(52)] * 5, holds, true, name in HAND_STONES, distinct=True)
    objects = {
        "23456789TJQKA"[c % 13] + SUITS[SUIT[c]][0]: {"type": "card", "rank": int(RANK[c]), "suit": SUITS[SUIT[c]]}
        for c in range(52)
    }

    def near(card: int, rng: random.Random) -> int:
        suit, rank = divmod(card, 13)
        return 13 * rng.choice([suit, rng.randrange(4)]) + (rank + rng.randint(-2, 2)) % 13

    return Scene("deck", objects, concepts, near=near)


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    rng = random.Random(options.seed)
    emit(options, [scene(rng)], [scene(rng)], 1)
