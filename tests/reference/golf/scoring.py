"""What grids score, and what seats are paid."""

from collections import Counter
from collections.abc import Sequence

from tests.reference.golf.rules import Grid, Rules


def column_points(rules: Rules, column: Grid) -> int:
    """The points of the known cards that do not cancel."""
    cards = list(column)
    if rules.cancel == "adjacent-pair":
        for row in range(len(cards) - 1):
            if cards[row] == cards[row + 1] and cards[row] not in rules.never_cancel:
                cards[row] = cards[row + 1] = None
    if rules.cancel == "full-column":
        all_alike = len(cards) >= 2 and len(set(cards)) == 1
        if all_alike and cards[0] not in rules.never_cancel:
            return 0
    return sum(rules.card_points[card] for card in cards if card is not None)


def blocks(rules: Rules, grid: Grid) -> int:
    width = rules.columns
    count = column = 0
    while column < width - 1:
        corners = [row * width + column for row in range(rules.rows - 1)]
        if any(None is not grid[c] == grid[c + 1] == grid[c + width] == grid[c + width + 1] for c in corners):
            count += 1
            column += 1
        column += 1
    return count


def cells_in_full_lines(rules: Rules, grid: Grid) -> set[int]:
    rows, columns = range(rules.rows), range(rules.columns)
    lines = [[(row, column) for column in columns] for row in rows]
    lines += [[(row, column) for row in rows] for column in columns]
    if rules.cancel == "full-line-diagonal":
        lines += [list(zip(rows, columns, strict=True)), list(zip(rows, reversed(columns), strict=True))]
    found = set()
    for line in lines:
        cells = [row * rules.columns + column for row, column in line]
        if len(cells) >= 2 and len({grid[cell] for cell in cells}) == 1:
            found.update(cells)
    return found


def card_points(rules: Rules, grid: Grid) -> int:
    """The points of the known cards that do not cancel."""
    if rules.cancel == "any-pair":
        counts = Counter(card for card in grid if card is not None)
        left = [card for card, n in counts.items() for _ in range(n if card in rules.never_cancel else n % 2)]
    elif rules.cancel in ("full-line", "full-line-diagonal"):
        in_lines = cells_in_full_lines(rules, grid)
        left = [card for cell, card in enumerate(grid) if cell not in in_lines or card in rules.never_cancel]
    else:
        return sum(column_points(rules, grid[column :: rules.columns]) for column in range(rules.columns))
    return sum(rules.card_points[card] for card in left if card is not None)


def set_bonus(rules: Rules, grid: Grid) -> int:
    if rules.rows < 2 or not rules.set_bonus:
        return 0
    columns = [grid[column :: rules.columns] for column in range(rules.columns)]
    whole = Counter(column[0] for column in columns if len(set(column)) == 1 and column[0] is not None)
    return sum(rules.set_bonus[min(n - 2, len(rules.set_bonus) - 1)] for n in whole.values() if n >= 2)


def known_cost(rules: Rules, grid: Grid) -> int:
    per_block = rules.block_bonus - rules.block_penalty
    return card_points(rules, grid) + set_bonus(rules, grid) + per_block * blocks(rules, grid)


def score(rules: Rules, grids: Sequence[Grid], went_out: int | None = None) -> list[int]:
    counts = [blocks(rules, grid) for grid in grids]
    scores = [
        card_points(rules, grid)
        + set_bonus(rules, grid)
        + rules.block_bonus * own
        + rules.block_penalty * (sum(counts) - own)
        for grid, own in zip(grids, counts, strict=True)
    ]
    if went_out is not None:
        own, others = scores[went_out], scores[:went_out] + scores[went_out + 1 :]
        beaten_by = [other for other in others if other < own or (other == own and rules.out_tie == "loses")]
        if beaten_by and rules.out_double and own > 0:
            own *= 2
        own += rules.out_penalty * (len(beaten_by) if rules.out_penalty_each else bool(beaten_by))
        scores[went_out] = own + rules.out_bonus
    return scores


def rewards(kind: str, holes: Sequence[Sequence[int]], over: bool) -> list[float]:
    """What each seat is paid by the step that finished the last of `holes`."""
    scores = holes[-1]
    players = len(scores)
    if kind == "margin":
        return [(sum(scores) - own) / (players - 1) - own for own in scores]
    if kind == "score":
        return [-own for own in scores]
    assert kind == "win"
    totals = [sum(seat) for seat in zip(*holes, strict=True)]
    winners = totals.count(min(totals))
    if not over or winners == players:
        return [0] * players
    return [1 / winners if total == min(totals) else -1 / (players - winners) for total in totals]
