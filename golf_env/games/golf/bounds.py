"""How far a score and the numbers of each observation can reach, under any rules."""

from golf_env.games.golf.rules import GolfRules


def score_range(rules: GolfRules) -> tuple[int, int]:
    """A hole's score lies within these, and so does 0."""
    squares, others = rules.columns // 2 * (rules.rows > 1), rules.players - 1
    terms = [  # how often each can count, and what it can be
        (rules.cells, list(rules.card_points.values())),
        (squares, [rules.block_bonus]),
        (squares * others, [rules.block_penalty]),
        (squares, list(rules.set_bonus)),
    ]
    going_out = [(others if rules.out_penalty_each else 1, [rules.out_penalty]), (1, [rules.out_bonus])]
    low = sum(times * min([0, *values]) for times, values in terms + going_out)
    high = sum(times * max([0, *values]) for times, values in terms * (1 + rules.out_double) + going_out)
    return low, high


def _per_card(rules: GolfRules) -> int:
    return max(map(abs, rules.card_points.values()))


def _bonuses(rules: GolfRules) -> int:
    """The most that one block and one set can change."""
    per_block = abs(rules.block_bonus) + abs(rules.block_penalty) * rules.players
    return per_block + 2 * max(map(abs, rules.set_bonus), default=0)


def _grid_bound(rules: GolfRules) -> float:
    """Features are flags, shares, or tenths of at most the widest gap between two scores."""
    cards = rules.cells * 2 if rules.lines else rules.cells + 2  # a card can break lines and make others
    return max(3.0, 0.2 * (cards * _per_card(rules) + rules.columns // 2 * _bonuses(rules)))


def feature_bound(rules: GolfRules) -> float:
    """A seat's mean score includes going out. The allowance is for rounding to float32."""
    return max(_grid_bound(rules), max(map(abs, score_range(rules))) / 10 * (1 + 1e-6))


def afterstate_bound(rules: GolfRules) -> float:
    """A mean gain is three tenths of at most what one card can change."""
    cards = (rules.cells if rules.lines else rules.rows) + 1
    return max(_grid_bound(rules), 0.3 * (cards * _per_card(rules) + _bonuses(rules)))


def general_bound(rules: GolfRules) -> float:
    """Some of its features add up a gain for each cell, and some hold a bonus or the price of going out."""
    going_out = abs(rules.out_penalty) * rules.players + abs(rules.out_bonus)
    pairs = 3 * (rules.cells / 2) ** 2  # of a cancelled card and a like one that counts
    return max(pairs, (rules.cells + 8) * afterstate_bound(rules) + 0.2 * going_out)


def scaled_bound(rules: GolfRules) -> float:
    """Its flags are multiplied by the unit, which is under a fifth of the range of scores if it is over 1."""
    low, high = score_range(rules)
    return general_bound(rules) * max(1, (high - low) / 5)
