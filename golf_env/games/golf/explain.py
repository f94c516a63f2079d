"""Golf's rules in words."""

from golf_env.games.golf.rules import GolfRules

_DISCARDING = {
    "always": "Discarding a drawn card turns up one of your face-down cards.",
    "except-last": "Discarding a drawn card turns up one of your face-down cards; the last may stay down.",
    "optional": "When you discard a drawn card, you may turn up one of your face-down cards.",
    "never": "Discarding a drawn card turns nothing up.",
}
_CANCELLING = {
    "adjacent-pair": "Two equal cards, one directly above the other, score 0",
    "full-column": "A column of equal cards scores 0",
    "any-pair": "Two equal cards score 0, wherever they lie",
    "full-line": "A row or column of equal cards scores 0",
    "full-line-diagonal": "A row, column or long diagonal of equal cards scores 0",
    "none": "Nothing cancels",
}
_LEADING = {"loser": "The loser of a hole leads the next.", "rotate": "The lead rotates."}
_EMPTY_STOCK = {"reshuffle": "the discards are reshuffled", "end-hole": "the hole ends"}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _sets(rules: GolfRules) -> str:
    bonuses = {count: rules.bonus_for_set(count) for count in range(2, rules.columns + 1)}
    listed = ", ".join(f"{bonus} for {count}" for count, bonus in bonuses.items() if bonus)
    return listed and f"Whole columns of the same rank, touching or not, add to your score: {listed}."


def _being_beaten(rules: GolfRules) -> str:
    added = f"you add {rules.out_penalty}{' for each who does' * rules.out_penalty_each}"
    costs = ["a score above 0 is doubled"] * rules.out_double + [added] * bool(rules.out_penalty)
    beats = "scores the same or less" if rules.out_tie == "loses" else "scores less"
    return f"If you go out and another player {beats}, {', and then '.join(costs)}." * bool(costs)


def explain_rules(rules: GolfRules) -> list[str]:
    cards = sum(rules.pack.values())
    exempt = f", except {' '.join(rules.never_cancel)}" * (
        bool(rules.never_cancel) and rules.cancel != "none"
    )
    sentences = [
        f"{rules.players} players, {_count(rules.holes, 'hole')}, {cards} cards. The lowest total wins.",
        f"Each player has a {rules.rows}x{rules.columns} grid of face-down cards.",
        "You may look at your bottom row." * rules.peek,
        f"Each player starts by turning up {_count(rules.opening_flips, 'card')}."
        * bool(rules.opening_flips),
        "Each turn, take the discard or draw. A taken card must replace one of yours; a drawn one may.",
        "Only a face-down card can be replaced." * (rules.replace == "face-down"),
        "The new card lies face down." * (not rules.place_face_up),
        _DISCARDING[rules.flip_after_discard],
        "Instead of drawing, you may spend your turn turning up one of your cards." * rules.flip_turn,
        f"You go out when all your cards are face up{', or by knocking' * rules.knock}.",
        "Then each other player has one more turn." if rules.final_turn else "That ends the hole at once.",
        f"Points: {', '.join(f'{rank}={points}' for rank, points in rules.card_points.items())}.",
        f"{_CANCELLING[rules.cancel]}{exempt}.",
        f"Four equal cards in a square add {rules.block_bonus} to your score." * bool(rules.block_bonus),
        f"Four equal cards in a square add {rules.block_penalty} to each other player's score."
        * bool(rules.block_penalty),
        _sets(rules),
        _being_beaten(rules),
        f"Going out adds {rules.out_bonus} to your score, win or lose." * bool(rules.out_bonus),
        f"When the stock runs out, {_EMPTY_STOCK[rules.empty_stock]}.",
        f"A hole lasts at most {_count(rules.max_turns, 'turn')} each.",
        _LEADING[rules.lead] * (rules.holes > 1),
    ]
    return [sentence for sentence in sentences if sentence]
