"""A Skip-Bo view as plain text, 80 columns wide at most."""

from collections.abc import Sequence

from golf_env.games.skipbo.core.state import DISCARDING, FROM_DISCARDS, FROM_HAND, PASS, STOCK
from golf_env.games.skipbo.core.view import Pile, SkipBoView
from golf_env.games.skipbo.rules import PILES, SkipBoRules

_SHOWN = 4  # of each discard pile, from the top


def describe_action(rules: SkipBoRules, action: int) -> str:
    source, pile = divmod(action, PILES)
    if action == PASS:
        return "pass"
    if source >= DISCARDING:
        return f"discard {rules.face(rules.ranks[source - DISCARDING])} onto pile {pile}"
    if source >= FROM_HAND:
        card = f"{rules.face(rules.ranks[source - FROM_HAND])} from the hand"
    else:
        card = "the stock card" if source == STOCK else f"from discard pile {source - FROM_DISCARDS}"
    return f"play {card} onto building pile {pile}"


def status(view: SkipBoView, names: Sequence[str]) -> str:
    return "Game over." if view.over else f"{names[view.player]} to play."


def render(rules: SkipBoRules, view: SkipBoView, names: Sequence[str]) -> str:
    """A building pile shows the number that it has reached, and a discard pile has its top on the right."""

    def discard_pile(pile: Pile) -> str:
        return f"[{'..' * (len(pile) > _SHOWN)}{' '.join(rules.face(rank) for rank in pile[-_SHOWN:])}]"

    heights = [rules.face(str(len(pile))) if pile else "" for pile in view.building]
    lines = [
        f"Round {view.hole + (not view.over)}, turn {view.turn}. Draw pile: {view.draw_size}. "
        f"Set aside: {len(view.set_aside)}.",
        f"Building: {' '.join(f'[{height:>2}]' for height in heights)}",
    ]
    for seat, name in enumerate(names):
        top = view.stock_tops[seat]
        stock = f"stock [{rules.face(top) if top else '':>2}] of {view.stock_sizes[seat]}"
        cards = (
            [rules.face(rank) for rank in view.hand] if seat == view.seat else ["#"] * view.hand_sizes[seat]
        )
        lines += ["", f"{name}: {view.totals[seat]} points, {stock}, hand {' '.join(cards) or 'empty'}"]
        lines.append(f"  discards {' '.join(map(discard_pile, view.discards[seat]))}")
    return "\n".join([*lines, "", status(view, names)])
