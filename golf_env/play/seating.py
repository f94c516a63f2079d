"""Who sits where, and what they are called."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from golf_env.agents import AGENT_FILE, BUILT_IN
from golf_env.agents.champions import champion_path, champion_rules, is_solved, options_apart
from golf_env.agents.players.generalist import GENERALIST, strange_options
from golf_env.games.base import Rules
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import as_name
from golf_env.record import MAX_NAME, Seat

DEFAULT_HUMAN = "You"


def default_opponent(rules: Rules) -> tuple[str, str | None]:
    """The champion, or else `greedy` and a note for the user."""
    if champion_path(rules) is not None:
        return "champion", None
    return "greedy", "No champion ships for these rules, so you play greedy. `golf train` makes a better one."


def champion_caveat(rules: Rules) -> str | None:
    """A note for the user, if the champion that fits these rules did not learn on them."""
    if (path := champion_path(rules)) == GENERALIST:
        strange = "" if is_solved(rules) else strange_options(rules)
        return f"The champion is unsure of these rules ({strange}), and may play badly." if strange else None
    if path is None or not options_apart(champion_rules(path), rules):
        return None
    return "The champion was trained on other rules, and may play worse with these."


def is_built_in(agent: str) -> bool:
    """Whether loading this AGENT reads no file and imports no module of somebody's choosing."""
    return as_name(agent) in BUILT_IN


def own_agents(seats: Sequence[Seat]) -> list[str]:
    """The AGENTs at a table that are not built in, each once."""
    return list(dict.fromkeys(seat.agent for seat in seats if seat.agent and not is_built_in(seat.agent)))


def agent_seat(agent: str) -> Seat:
    """A seat for an AGENT, with a short name that leaves out its folders."""
    if is_built_in(agent):
        return Seat(as_name(agent).capitalize(), as_name(agent))
    path = PurePath(agent)
    name = path.parent.name if path.name == AGENT_FILE else path.name.removesuffix(".onnx")
    return Seat(name.strip()[:MAX_NAME] or "Agent", agent)


def numbered(seats: Sequence[Seat]) -> list[Seat]:
    """The same seats, with a number after each name that occurs twice."""
    counts, seen, result = Counter(seat.name for seat in seats), Counter[str](), []
    for seat in seats:
        seen[seat.name] += 1
        name = seat.name if counts[seat.name] == 1 else f"{seat.name[: MAX_NAME - 2]} {seen[seat.name]}"
        result.append(Seat(name, seat.agent))
    return result


def arrange_seats(players: int, humans: Sequence[str], agents: Sequence[str], first: int = 0) -> list[Seat]:
    """The humans, from seat `first` on, and then the agents: one for all the other seats, or one each."""
    free = players - len(humans)
    if free < 0:
        raise InputError(f"There are {len(humans)} people, and only {players} seats.")
    if len(agents) != free and (len(agents) != 1 or not free):
        raise InputError(
            f"{players} seats with {len(humans)} for people leave {free} for agents, not {len(agents)}."
        )
    others = agents if len(agents) == free else list(agents) * free
    seats = [*(Seat(name.strip()) for name in humans), *map(agent_seat, others)]
    return numbered(seats[players - first :] + seats[: players - first])


def who_won(names: Sequence[str], winners: Sequence[int]) -> str:
    """A finished game's result. A win that everybody shares is a draw."""
    if len(winners) == len(names):
        return "Nobody won"
    named = " and ".join(names[seat] for seat in winners)
    return f"{named} won" if len(winners) == 1 else f"{named} shared the win"
