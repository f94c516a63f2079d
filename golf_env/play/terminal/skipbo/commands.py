"""Skip-Bo moves as people type them: a card, and then a pile unless that is obvious."""

import re
from collections.abc import Sequence

from golf_env.games.cards import parse_rank
from golf_env.games.skipbo.core.state import DISCARDING, FROM_DISCARDS, FROM_HAND, PASS, STOCK
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.rules import FACES, PILES, SkipBoRules
from golf_env.play.presenters.skipbo_actions import RANKS, WILD, obvious_target, read_move, targets
from golf_env.play.presenters.skipbo_reasons import card_name
from golf_env.plumbing.errors import InputError, brief

_FILLERS = {"build", "building", "card", "from", "hand", "my", "on", "onto", "play", "put", "the", "to"}
_RANK_OF = {face: rank for rank, faces in FACES.items() for face in (rank, *faces)}
_PILE_NUMBERS = [str(pile + 1) for pile in range(PILES)]


def parse(rules: SkipBoRules, view: SkipBoView, typed: Sequence[str]) -> list[int]:
    words = _tidy(typed)
    if words in (["pass"], ["p"]):
        if PASS not in view.legal_actions:
            raise InputError("You may pass only with an empty hand. A discard ends your turn.")
        return [PASS]
    discarding = words[:1] in (["d"], ["discard"])
    if not (words := words[discarding:]):
        raise InputError("Say which card to discard." if discarding else "Say which card to play.")
    source = _discard_source(rules, view, words[0]) if discarding else _play_source(rules, view, words[0])
    if len(words) > 2:
        raise InputError("Make one move at a time: a card, then a pile.")
    if len(words) == 2:
        return [_on_named_pile(rules, view, source, words[1])]
    if (pile := obvious_target(view, source)) is None:
        example = command(rules, view, PILES * source + targets(view, source)[0])
        raise InputError(f"Say which pile, such as {example}.")
    return [PILES * source + pile]


def _tidy(typed: Sequence[str]) -> list[str]:
    """Also reads `s2`, `d7`, `dw`, `p 3` and `pile 3`."""
    text = " ".join(word for word in typed if word not in _FILLERS)
    text = re.sub(r"(?<=.)\bpile ", "", re.sub(r"^(?:discard )?pile (?=\d)", "p", text))
    text = re.sub(r"^d(?=[wajqk]\d?\b)", "d ", text)
    return re.findall(r"p\d+|\d+|[^\s\d]+", re.sub(r"\bp (?=\d)", "p", text))


def _rank(word: str) -> str:
    try:
        return WILD if word == "w" else _RANK_OF[parse_rank(word)]
    except InputError:
        raise InputError(f"{brief(word, 30)} is not a command or a card.") from None


def _pile(word: str) -> int:
    if word.removeprefix("p") not in _PILE_NUMBERS:
        raise InputError(f"There is no pile {brief(word, 30)}. They run from 1 to {PILES}.")
    return int(word[-1]) - 1


def _discard_source(rules: SkipBoRules, view: SkipBoView, word: str) -> int:
    if word in ("s", "stock") or re.fullmatch(r"p\d+", word):
        raise InputError("Only a card in your hand can be discarded. For a wild card, type w.")
    if (rank := _rank(word)) not in view.hand:
        raise InputError(f"You hold no {card_name(rules, rank)}.")
    return DISCARDING + RANKS.index(rank)


def _play_source(rules: SkipBoRules, view: SkipBoView, word: str) -> int:
    if word in ("s", "stock"):
        source = STOCK
    elif re.fullmatch(r"p\d+", word):
        source = FROM_DISCARDS + _pile(word)
    else:
        source = _find(rules, view, _rank(word))
    if (card := read_move(view, PILES * source).card) is None:
        raise InputError(f"{word} is empty.")
    if not targets(view, source):
        advice = " For a wild card, type w." * (word == "s" and WILD in view.hand)
        raise InputError(f"No building pile takes the {card_name(rules, card)}.{advice}")
    return source


def _find(rules: SkipBoRules, view: SkipBoView, rank: str) -> int:
    """A card named by its rank: in the hand, else on the stock pile, else on a discard pile."""
    if rank in view.hand:
        return FROM_HAND + RANKS.index(rank)
    if rank == view.stock_tops[view.seat]:
        return STOCK
    piles = view.discards[view.seat]
    if not (showing := [index for index, pile in enumerate(piles) if pile[-1:] == (rank,)]):
        raise InputError(f"You have no {card_name(rules, rank)} to play.")
    if len({piles[index] for index in showing}) > 1:
        raise InputError(f"Say which one: {' or '.join(f'p{index + 1}' for index in showing)}.")
    return FROM_DISCARDS + showing[0]


def _on_named_pile(rules: SkipBoRules, view: SkipBoView, source: int, word: str) -> int:
    pile = _pile(word)
    if source < DISCARDING and word.startswith("p"):
        raise InputError(f"{word} is a discard pile. To discard, begin with d.")
    if pile not in targets(view, source):
        raise InputError(f"Pile {pile + 1} needs the {card_name(rules, str(len(view.building[pile]) + 1))}.")
    return PILES * source + pile


def command(rules: SkipBoRules, view: SkipBoView, action: int) -> str:
    if action == PASS:
        return "pass"
    move = read_move(view, action)
    card = "w" if move.card == WILD else rules.face(move.card or "").lower()
    sources = {"stock": "s", "pile": f"p{(move.origin or 0) + 1}", "hand": card, "discard": f"d {card}"}
    words = sources[move.kind]
    # By itself, q is not a queen: it quits.
    obvious = move.kind != "discard" and words != "q" and obvious_target(view, action // PILES) == move.target
    return words if obvious else f"{words} {move.target + 1}"


def prompt(rules: SkipBoRules, view: SkipBoView) -> str:
    plays = []
    for source in range(DISCARDING):
        if piles := targets(view, source):
            move = read_move(view, action := PILES * source + piles[0])
            name = "stock card" if move.kind == "stock" else card_name(rules, move.card)
            plays.append(f"the {name} [{command(rules, view, action)}]")
    ending = "pass [pass]"
    if view.hand:
        highest = max(view.hand, key=lambda rank: RANKS.index(rank) * (rank != WILD))
        source = DISCARDING + RANKS.index(highest)
        ending = f"discard [{command(rules, view, PILES * source + (obvious_target(view, source) or 0))}]"
    return f"Play {', '.join(plays)}, or {ending}." if plays else f"Nothing can be played, so {ending}."


def explained(rules: SkipBoRules) -> list[tuple[str, str]]:
    return [
        ("s 2", "play your stock card on building pile 2"),
        ("7 1", "play a 7 on pile 1, from your hand or else your discards"),
        ("w 1", "the same with a wild card"),
        ("p3 1", "play the top of your discard pile p3 on pile 1"),
        ("s, 7, p3", "leave the pile out where it makes no difference"),
        ("d 7 3", "discard a 7 on p3, which ends your turn"),
        ("d 7", "discard it on another 7, or else on an empty pile"),
        ("pass", "end your turn, if your hand is empty"),
        ("piles", "every discard pile in full"),
    ]
