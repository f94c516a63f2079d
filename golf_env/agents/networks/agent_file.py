"""The format of an agent file: one ONNX model, whose metadata says what it was trained for."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, cast, get_args

from golf_env.agents.networks.onnx_bytes import has_external_data
from golf_env.games import RulesLike, engine_for, load_rules
from golf_env.games.base import Rules
from golf_env.plumbing.display import printable
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.files import parse_table
from golf_env.plumbing.settings import Whole, check_version, choose, validate

AGENT_FORMAT = 2  # 1 had no memory, sampling, checksum or chances
MAX_AGENT_BYTES = 256 * 2**20
CHECKSUM = "golf_env.sha256"  # of the whole file, with `UNSEALED` in its place
UNSEALED = "?" * 64

Scores = Literal["points", "chances", "ranking"]  # chances are those of winning, from 0 to 1

_TOO_NEW = r"Opset \d+ is under development|Unsupported model IR version: \d+"
_UNSUPPORTED = (
    r"No Op registered for \w+|Could not find an implementation for \w+|\S+ is not a registered function"
)


@dataclass(frozen=True)
class Origin:
    """The training that made a network."""

    learner: str
    steps: Whole
    seed: Whole

    def __str__(self) -> str:
        return f"{printable(self.learner)}, {self.steps:,} steps, seed {self.seed}"


@dataclass(frozen=True)
class AgentInfo:
    """What a network was trained for, and how its scores are to be read."""

    rules: Rules
    encoding: str
    scores: Scores
    sampled: bool = False  # a move is drawn from the softmax of the scores, rather than being the best
    any_rules: bool = False  # it plays all rules of its game, and `rules` are only one of them
    origin: Origin | None = None
    ranges: dict[str, Any] = field(default_factory=dict)  # by option, the least and most that it learnt on

    def nearest(self, rules: Rules) -> Rules:
        """Of the rules that it learnt on, those most like `rules`."""
        wanted = rules.play_options() if rules.shape() == self.rules.shape() else {}
        within = {
            name: wanted[name]
            for name, (least, most) in self.ranges.items()
            if name in wanted and least <= wanted[name] <= most
        }
        return replace(self.rules, **within) if within else self.rules

    @classmethod
    def checked(
        cls,
        rules: RulesLike,
        encoding: str,
        scores: str,
        sampled: bool,
        any_rules: bool = False,
        origin: Origin | None = None,
    ) -> "AgentInfo":
        rules = load_rules(rules)
        encoding = engine_for(rules).encoding_name(encoding)
        kind = cast(Scores, choose("kind of scores", scores, get_args(Scores)))
        if kind == "chances" and not rules.played_for_win:
            raise InputError(
                f"Scores in chances are for a game that is played for the win, not {rules.game}."
            )
        return cls(rules, encoding, kind, bool(sampled), any_rules, origin)

    def to_metadata(self) -> dict[str, str]:
        return {
            "golf_env.format": str(AGENT_FORMAT),
            "golf_env.rules": json.dumps(self.rules.to_stored()),
            "golf_env.encoding": self.encoding,
            "golf_env.scores": self.scores,
            "golf_env.moves": "sampled" if self.sampled else "best",
            **({"golf_env.fits": "any"} if self.any_rules else {}),
            **({"golf_env.ranges": json.dumps(self.ranges)} if self.ranges else {}),
            **({"golf_env.origin": json.dumps(asdict(self.origin))} if self.origin else {}),
        }

    @classmethod
    def from_metadata(cls, metadata: dict[str, str]) -> "AgentInfo":
        try:
            check_version(metadata["golf_env.format"], AGENT_FORMAT)
            rules = parse_table(metadata["golf_env.rules"], json.loads, "Its rules are damaged")
            moves = choose("kind of moves", metadata.get("golf_env.moves", "best"), ("best", "sampled"))
            fits = choose("kind of fit", metadata.get("golf_env.fits", "own"), ("own", "any"))
            encoding, scores = metadata["golf_env.encoding"], metadata["golf_env.scores"]
            told = parse_table(metadata.get("golf_env.origin", "{}"), json.loads, "Its origin is damaged")
            origin = validate(Origin, told) if told else None
            info = cls.checked(rules, encoding, scores, moves == "sampled", fits == "any", origin)
            return replace(info, ranges=_ranges(metadata.get("golf_env.ranges", "{}"), info.rules))
        except KeyError as error:
            raise InputError(f"It is an ONNX model, but its metadata has no {error}.") from None


def _ranges(text: str, rules: Rules) -> dict[str, Any]:
    ranges = parse_table(text, json.loads, "Its ranges are damaged")
    for name, ends in ranges.items():
        match [rules.play_options().get(name), ends]:
            case [int(), [int(), int()]]:
                continue
        raise InputError("Its ranges are damaged: each must give two whole numbers for an option of play.")
    return ranges


def sealed(model: bytes) -> bytes:
    """The model with its checksum in place of `UNSEALED`, which is the last thing in its metadata."""
    before, _, after = model.rpartition(UNSEALED.encode())
    return before + hashlib.sha256(model).hexdigest().encode() + after


def check_seal(model: bytes, metadata: dict[str, str]) -> None:
    if (
        CHECKSUM in metadata
        and sealed(model.replace(metadata[CHECKSUM].encode(), UNSEALED.encode(), 1)) != model
    ):
        raise InputError(
            f"It is damaged: its checksum is wrong. If you edited it, delete {CHECKSUM} from its metadata."
        )


def open_session(model: bytes) -> Any:
    """Even given only bytes, onnxruntime reads external data from the working folder. So that is refused."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # slow to import, and only agent files need it

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.load_model_format", "ONNX")  # the only format that is scanned
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        if not has_external_data(model):
            # Its fallback would print to standard output.
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=0)
    except Exception as error:
        raise InputError(_why_not(str(error), f"onnxruntime {onnxruntime.__version__}")) from None
    raise InputError("It keeps weights in other files. Export it as one file, without external data.")


def _why_not(complaint: str, runtime: str) -> str:
    if found := re.search(_TOO_NEW, complaint):
        version = found[0].removesuffix(" is under development").removeprefix("Unsupported model ")
        return f"It is too new for {runtime} ({version}). Upgrade that, or export it for an older ONNX."
    if found := re.search(_UNSUPPORTED, complaint):
        return f"It has an operation that {runtime} cannot run ({found[0]})."
    return "It is not an ONNX model, or it is damaged."
