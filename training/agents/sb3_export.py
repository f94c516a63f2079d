"""A user's own stable-baselines3 zip as an agent file.

Its `load` unpickles, and so can run code. This reads only the tensors and the plain-text fields.
"""

import io
import json
import math
import re
import warnings
import zipfile
from typing import Any

import torch
from torch import Tensor, nn

from golf_env import InputError, Rules
from golf_env.games import DEFAULT_PRESET, RulesLike, engine_for, rules_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.games.encoding import Encoding
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.errors import brief
from golf_env.plumbing.files import PathLike, parse_table, read_bytes
from golf_training.agents.export import export_agent
from golf_training.networks.token_layer import TokenLayer

MAX_ZIP_BYTES = 2**30  # it also holds the optimiser's state, which is never read
MAX_UNZIPPED_BYTES = 256 * 2**20

_POLICY_MODULES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")
_FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_ACTIVATIONS = {
    str(kind): kind
    for kind in (nn.Tanh, nn.ReLU, nn.LeakyReLU, nn.ELU, nn.SELU, nn.GELU, nn.SiLU, nn.Mish, nn.Sigmoid)
}
_NUMBER = r"-?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?)"  # in an array as NumPy prints it
_CRITIC = ("mlp_extractor.value_net.", "value_net.")
_BY_HAND = "If you trust it, load it yourself and pass its actor to golf_training.export_agent."


def export_sb3_zip(
    zip_path: PathLike,
    rules: RulesLike | None,
    out: PathLike,
    encoding: str = DEFAULT_ENCODING,
    **options: Any,
) -> None:
    """Write the actor of a MaskablePPO, PPO or A2C `MlpPolicy`, whose logits become the scores.

    Without `rules` it is taken to have learnt the default ones, unless it shows that it has not.
    """
    assumed = rules is None and not options
    rules = rules_for(export_sb3_zip, DEFAULT_PRESET if rules is None else rules, options)
    encoding = engine_for(rules).encoding_name(encoding)
    chosen = engine_for(rules).encoding(encoding)
    content = read_bytes(zip_path, MAX_ZIP_BYTES)
    try:
        fields, weights = _read(content)
        activation = _activation(fields)
        linears = _actor_layers(weights)
        _check_fit(linears[0].in_features, linears[-1].out_features, rules, encoding)
        if doubt := _check_spaces(fields, chosen):
            if assumed:
                raise InputError(
                    f"It did not learn {DEFAULT_PRESET}. {doubt}. Give the rules that it learnt."
                )
            warnings.warn(
                f"{zip_path} may have learnt other rules, or through a wrapper. {doubt}.", stacklevel=2
            )
    except InputError as error:
        raise InputError(f"Cannot export {zip_path}. {error}") from None
    layers = [layer for linear in linears for layer in (linear, activation())]
    if (sizes := chosen.layout.sizes) is not None:
        layers[0] = _on_tokens(linears[0], sizes)
    export_agent(nn.Sequential(*layers[:-1]), rules, out, encoding=encoding)


def _on_tokens(linear: nn.Linear, sizes: Indices) -> TokenLayer:
    """stable-baselines3 reads a MultiDiscrete space as one-hots. The first token's rows carry the bias."""
    layer = TokenLayer(sizes, linear.out_features)
    with torch.no_grad():
        layer.weight.copy_(linear.weight.T)
        layer.weight[: sizes[0]] += linear.bias
    return layer


def _read(content: bytes) -> tuple[dict[str, Any], dict[str, Tensor]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            text, tensors = (_unzip(archive, name) for name in ("data", "policy.pth"))
        # The tensors are a zip in turn. Torch reads any other format with less care.
        if not tensors.startswith(b"PK\x03\x04"):
            raise zipfile.BadZipFile
        with zipfile.ZipFile(io.BytesIO(tensors)) as inner:
            _check_size(sum(member.file_size for member in inner.infolist()))
            if any(name.endswith("constants.pkl") for name in inner.namelist()):  # TorchScript is code
                raise zipfile.BadZipFile
        fields = parse_table(text.decode(), json.loads, "Its settings are damaged")
        weights = torch.load(io.BytesIO(tensors), map_location="cpu", weights_only=True)
        _check_size(sum(4 * tensor.numel() for tensor in weights.values()))  # a view may outgrow its storage
        return fields, {str(name): tensor.to_dense().float() for name, tensor in weights.items()}
    except InputError:
        raise
    except Exception:  # zipfile and torch each have many ways to fail
        raise InputError("It is not a stable-baselines3 zip, or it is damaged.") from None


def _unzip(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    _check_size(member.file_size)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others inflate unbounded
        raise zipfile.BadZipFile
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _check_size(size: int) -> None:
    if size > MAX_UNZIPPED_BYTES:
        raise InputError(f"It is too large: the limit is {MAX_UNZIPPED_BYTES:,} bytes, unzipped.")


def _activation(fields: dict[str, Any]) -> type[nn.Module]:
    """The weights show the rest of the network, provided that it is a stock one."""
    policy, arguments = fields.get("policy_class"), fields.get("policy_kwargs")
    if not isinstance(policy, dict) or not isinstance(arguments, dict):
        raise InputError("It does not say which policy it holds.")
    if (module := policy.get("__module__")) not in _POLICY_MODULES:
        raise InputError(
            f"Its policy is from {brief(module)}, and not the MlpPolicy of MaskablePPO or PPO. {_BY_HAND}"
        )
    if arguments.get("features_extractor_class", _FLATTEN) != _FLATTEN:
        raise InputError(f"It has a features extractor of its own. {_BY_HAND}")
    if fields.get("_last_original_obs") is not None:
        raise InputError(f"It was trained through VecNormalize, whose statistics it lacks. {_BY_HAND}")
    activation = str(arguments.get("activation_fn", nn.Tanh))
    if activation not in _ACTIVATIONS:
        known = ", ".join(kind.__name__ for kind in _ACTIVATIONS.values())
        raise InputError(f"Its activation {brief(activation, 80)} is not one of {known}. {_BY_HAND}")
    return _ACTIVATIONS[activation]


def _check_spaces(fields: dict[str, Any], encoding: Encoding) -> str | None:
    """Returns any reason to doubt the rules."""
    observed = "Box" if encoding.layout.sizes is None else "MultiDiscrete"
    for name, kind in (("observation_space", observed), ("action_space", "Discrete")):
        space = fields.get(name)
        if not isinstance(space, dict) or not str(space.get(":type:")).endswith(f".{kind}'>"):
            raise InputError(f"Its {name} is not a {kind}, so it was not trained on these environments.")
    return _check_bounds(fields["observation_space"], encoding.bound) if observed == "Box" else None


def _check_bounds(space: dict[str, Any], bound: float) -> str | None:
    """A wrapper that changes the observations leaves no trace in the zip but the bounds of its space."""
    lows, highs = (
        {float(it) for it in re.findall(_NUMBER, str(space.get(side)))} for side in ("low", "high")
    )
    low, high = min(lows, default=-bound), max(highs, default=bound)
    if math.isclose(low, -bound, rel_tol=1e-4) and math.isclose(high, bound, rel_tol=1e-4):
        return None
    ranges = f"Its observations ran from {low:g} to {high:g}, and these run from {-bound:g} to {bound:g}"
    if low != -high or not 1 < high < math.inf:
        raise InputError(
            f"{ranges}, so it was trained through a wrapper such as NormalizeObservation, whose statistics "
            f"it lacks. {_BY_HAND}"
        )
    return ranges


def _actor_layers(weights: dict[str, Tensor]) -> list[nn.Linear]:
    names: list[str] = []
    while f"{(name := f'mlp_extractor.policy_net.{2 * len(names)}')}.weight" in weights:
        names.append(name)
    names.append("action_net")
    expected = {f"{name}.{part}" for name in names for part in ("weight", "bias")}
    if odd := expected ^ {name for name in weights if not name.startswith(_CRITIC)}:
        raise InputError(f"Its weights differ from an MlpPolicy's, at {brief(min(odd))}. {_BY_HAND}")
    layers: list[nn.Linear] = []
    for name in names:
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        whole = weight.ndim == 2 and weight.numel() and bias.shape == weight.shape[:1]
        if not whole or (layers and layers[-1].out_features != weight.shape[1]):
            raise InputError(f"It is damaged: {name} has the wrong shape.")
        if not (weight.isfinite().all() and bias.isfinite().all()):
            raise InputError(f"Its weights hold NaN or infinity, in {name}.")
        layers.append(nn.Linear(weight.shape[1], weight.shape[0]))
        layers[-1].load_state_dict({"weight": weight, "bias": bias})
    return layers


def _check_fit(features: int, actions: int, rules: Rules, encoding: str) -> None:
    """A zip does not record its rules, so its sizes are all that there is to check."""
    sizes = {name: each.layout.width for name, each in engine_for(rules).encodings.items()}
    if (features, actions) != (sizes[encoding], rules.num_actions):
        fitting = [name for name, size in sizes.items() if (size, rules.num_actions) == (features, actions)]
        advice = f"It fits the encoding '{fitting[0]}'." if fitting else "Give the rules that it learnt."
        raise InputError(
            f"It does not fit these rules (features: {features} there, {sizes[encoding]} here; "
            f"actions: {actions} there, {rules.num_actions} here). {advice}"
        )
