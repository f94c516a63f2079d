"""`golf advise`."""

from typing import Annotated, Any

import typer

from golf_env.cli.options import (
    JsonOption,
    OwnRulesOption,
    PlayersOption,
    SeedOption,
    SetOption,
    console,
    note,
    print_json,
    rule_changes,
    stray_prints_aside,
    whole_option,
)
from golf_env.cli.play import CoachOption, tolerate_any_text
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.play.advice import advise
from golf_env.play.terminal.printed_review import print_advice
from golf_env.plumbing.errors import InputError

_HOW = 'Put each in quotes, as "? 5 ?/K 5 ?/? ? ?".'


def _card_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="CARD", help=help)


def advise_on(
    grids: Annotated[
        list[str],
        typer.Argument(
            metavar="GRID...",
            help='Yours, then the others in order of play, as "? 5 ?/K 5 ?/? ? ?". (5) lies face down, '
            "and (?) was placed face down, unseen by you.",
        ),
    ],
    discard: Annotated[str | None, _card_option("--discard", "The top discard.")] = None,
    drawn: Annotated[str | None, _card_option("--drawn", "The card that you have drawn.")] = None,
    taken: Annotated[str | None, _card_option("--taken", "The discard that you have taken.")] = None,
    seen: Annotated[
        list[str] | None,
        typer.Option("--seen", metavar="CARDS", help='Discards under the top one, as "9 Q".'),
    ] = None,
    went_out: Annotated[
        int | None, whole_option("--went-out", "Who went out: 1 for the second grid.")
    ] = None,
    turn: Annotated[
        int | None, whole_option("--turn", "Turns finished, by all together. Default: the fewest possible.")
    ] = None,
    rollouts: Annotated[int, whole_option("--rollouts", "Play each move out this many times.")] = 0,
    rules: OwnRulesOption = None,
    players: PlayersOption = None,
    assignments: SetOption = None,
    coach: CoachOption = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank the moves in a position of Golf that you type in."""
    if not 2 <= len(grids) <= MAX_PLAYERS:
        raise InputError(f"Give one grid for each of 2 to {MAX_PLAYERS} players, not {len(grids)}. {_HOW}")
    changes = {"players": len(grids)} | rule_changes(players, assignments)
    chosen = rules_to_play(advise_on, [coach], rules, changes, note)
    if chosen.players != len(grids):
        raise InputError(f"{chosen.players} players need as many grids, not {len(grids)}.")
    names = ["You", *(f"Seat {seat}" for seat in range(1, len(grids)))]
    with stray_prints_aside():
        advice = advise(
            grids,
            chosen,
            discard=discard,
            drawn=drawn,
            taken=taken,
            seen=" ".join(seen or ()),
            went_out=went_out,
            turn=turn,
            coach=coach,
            names=names,
            rollouts=rollouts,
            seed=seed,
            progress=True,
        )
    if as_json:
        return print_json(advice.to_dict())
    tolerate_any_text()
    return print_advice(console(), chosen, names, advice)
