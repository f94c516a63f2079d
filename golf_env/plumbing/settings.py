"""Settings as people type them, checked against a typed dataclass."""

import contextlib
import dataclasses
import functools
import math
import numbers
import re
import warnings
from collections.abc import Iterable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from golf_env.plumbing.errors import Ambiguous, InputError, NewerFormat, as_text, brief, unknown
from golf_env.plumbing.files import MINUS_SIGNS, MaybeThousands, load_toml, parse_table, read_decimal

Settings = TypeVar("Settings")

MAX_SEED = 2**64 - 1


def as_key(name: object) -> str:
    """`Max-Turns` -> `max_turns`."""
    return "_".join(as_text(name).lower().replace("-", " ").split())


def as_name(name: object) -> str:
    """`Nine_Card` -> `nine-card`."""
    return as_key(name).replace("_", "-")


def choose(kind: str, name: object, choices: Iterable[str]) -> str:
    """The one of `choices` that `name` spells."""
    spellings = {as_name(choice): choice for choice in choices}
    if as_name(name) not in spellings:
        raise unknown(kind, name, spellings.values())
    return spellings[as_name(name)]


def _as_typed(value: Any) -> Any:
    return value.translate(MINUS_SIGNS) if isinstance(value, str) else value


def unambiguous(value: Any) -> Any:
    """`value`, unless its point may as well mark thousands."""
    number = value
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            number = read_decimal(_as_typed(value))
    if isinstance(number, MaybeThousands):
        raise Ambiguous(f"{number:.3f} could mean {number:g} or {number * 1000:.0f}. Write one of those.")
    return value


def unambiguous_list(text: str) -> str:
    """`text`, unless one of the commas between its numbers may as well mark thousands."""
    if found := re.search(r"(?<!\d)([1-9]),(\d{3})(?!\d)", text):
        one, two = found[1] + found[2], f"{found[1]}, {int(found[2])}"
        raise Ambiguous(f"{found[0]} could mean one number or two. Write {one}, or '{two}' with a space.")
    return text


def as_whole(value: object) -> int:
    """An integer, also when written `1e6` or `"1_000_000"`. Never a fraction or a boolean."""
    if type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool)):
        return int(value)
    if isinstance(value, str | float):
        with contextlib.suppress(InvalidOperation):
            number = Decimal(_as_typed(unambiguous(value)))
            if number.is_finite() and number.adjusted() < 30 and number == number.to_integral_value():
                return int(number)
    raise InputError("must be a whole number")


def as_number(value: object) -> float:
    if isinstance(value, str | numbers.Real) and not isinstance(value, bool):
        with contextlib.suppress(ValueError, OverflowError):
            if math.isfinite(number := float(_as_typed(value))):
                return number
    raise InputError("must be a number")


def as_flag(value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str) and as_key(value) in ("true", "false", "yes", "no", "on", "off"):
        return as_key(value) in ("true", "yes", "on")
    raise InputError("must be true or false")


Whole = Annotated[int, BeforeValidator(as_whole)]
Number = Annotated[float, BeforeValidator(as_number)]
Seconds = Annotated[Number, Field(gt=0), BeforeValidator(unambiguous)]
Flag = Annotated[bool, BeforeValidator(as_flag)]
AnySpelling = BeforeValidator(as_name)


def check_whole(name: str, value: object, low: int, high: int) -> int:
    """An argument that must be a whole number from `low` to `high`."""
    try:
        if low <= (number := as_whole(value)) <= high:
            return number
    except Ambiguous as doubt:
        raise InputError(f"{name}: {doubt}") from None
    except InputError:
        pass
    raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}.")


def check_version(version: object, newest: int, subject: str = "It") -> int:
    """A stored format's version, refused if it is beyond the `newest` that this release reads."""
    if (number := check_whole("version", version, 1, 10**9)) > newest:
        raise NewerFormat(f"{subject} is from a newer version of golf-env. Upgrade to read it.")
    return number


def check_amount(name: str, value: object, or_zero: bool = True) -> float:
    """An argument that must be a finite number, and not negative."""
    with contextlib.suppress(InputError):
        if (number := as_number(value)) > 0 or (or_zero and number == 0):
            return number
    raise InputError(f"{name} must be a number {'from 0 up' if or_zero else 'above 0'}, not {brief(value)}.")


def check_seed(seed: object) -> int:
    """The seed given, or a fresh one for None."""
    if seed is None:
        return int(np.random.SeedSequence().generate_state(1, np.uint64)[0])
    return seed if type(seed) is int and 0 <= seed <= MAX_SEED else check_whole("seed", seed, 0, MAX_SEED)


def with_plain_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if as_key(key) in plain:
            raise InputError(f"'{as_key(key)}' is given twice.")
        plain[as_key(key)] = value
    return plain


def with_dotted_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads `league.size = 2` as a table in a table. This gives back the name that was written."""
    dotted: dict[str, Any] = {}
    for key, value in table.items():
        inner = value.items() if isinstance(value, Mapping) else ()
        for name, item in [(f"{key}.{part}", item) for part, item in inner] or [(key, value)]:
            if name in dotted:
                raise InputError(f"'{name}' is given twice.")
            dotted[name] = item
    return dotted


def validate(
    kind: type[Settings], table: Mapping[str, Any], noun: str = "option", beside: Iterable[str] = ()
) -> Settings:
    """Build the dataclass `kind` from a user's table, or say in one message what is wrong with it.

    `beside` are the keys that the caller has taken out, which a misspelt one may have been meant for.
    """
    table = with_plain_keys(table)
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    for key in table:
        if key not in names:
            raise unknown(noun, key, [*names, *(name for name in beside if name != key)])
    try:
        settings: Settings = _adapter(kind).validate_python(table)
    except ValidationError as error:
        raise InputError(describe(error)) from None
    return settings


_adapter: Any = functools.lru_cache(maxsize=32)(TypeAdapter)  # making one takes milliseconds


def describe(error: ValidationError) -> str:
    """The first of pydantic's complaints, as one plain sentence."""
    problem = error.errors()[0]
    name = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if problem["type"] == "missing":
        return f"{name} is missing."
    if not name:
        return message
    if message.startswith("must"):
        return f"{name} {message}, not {brief(problem['input'])}."
    return f"{name}: {message.rstrip('.')}{'' if message.endswith('?') else '.'}"


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments. A value is TOML where it can be read as that, and otherwise text.

    Two tables for one key add up, and so do two lists of the ranks that never cancel.
    """
    table: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"Expected KEY=VALUE, not {brief(assignment)}.")
        try:
            (value,) = parse_table(f"value = {text}", load_toml, key).values()
        except ValueError:  # not TOML, or more than one value
            value = text.strip()
        earlier = table.get(key := as_key(key), value)
        if isinstance(earlier, dict) and isinstance(value, dict):
            value = earlier | value
        elif earlier != value and key == "never_cancel":
            value = re.findall(r"[^\s,'\[\]]+", f"{earlier} {value}")
        elif earlier != value:
            warnings.warn(f"{key} is given twice, and {brief(earlier)} is dropped.", stacklevel=2)
        table[key] = value
    return table


def differences(before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = "") -> list[str]:
    """Each setting that differs, as `name: 1 there, 2 here`."""
    found = []
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            found += differences(old, new, f"{prefix}{key}.")
        elif old != new:
            there, here = ("unset" if value is None else brief(value) for value in (old, new))
            found.append(f"{prefix}{key}: {there} there, {here} here")
    return found
