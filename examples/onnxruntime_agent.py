"""Play an agent file with onnxruntime alone, against `greedy`: python onnxruntime_agent.py [AGENT.onnx]

golf_env only runs the game here, and torch is never loaded. The default is the `nine-card` champion.
"""

import json
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import

import numpy as np
import onnxruntime

import golf_env
from golf_env.agents.champions import champion_path

path = sys.argv[1] if len(sys.argv) > 1 else champion_path(golf_env.load_rules("nine-card"))
session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

# The file says which rules it plays, and how it wants them observed.
metadata = session.get_modelmeta().custom_metadata_map
rules = golf_env.load_rules(json.loads(metadata["golf_env.rules"]))
game = golf_env.Game(rules, seed=1, encoding=metadata["golf_env.encoding"])
greedy = golf_env.load_agent("greedy", rules)
sampled, random = metadata.get("golf_env.moves") == "sampled", np.random.default_rng(0)

# A network with a memory starts each game from zeros, and is handed back its own last state.
memory = {
    it.name: np.zeros((1, *it.shape[1:]), np.float32) for it in session.get_inputs() if it.name == "state"
}
names = [it.name for it in session.get_outputs()]

while not game.over:
    if game.player == 0:
        inputs = {name: array[None] for name, array in game.observe(0).items()}  # a batch of one
        outputs = dict(zip(names, session.run(names, inputs | memory), strict=True))
        memory = {"state": outputs["next_state"]} if memory else {}
        scores = outputs["scores"][0] + sampled * random.gumbel(size=rules.num_actions)  # a softmax draw
        game.step(max(game.legal_actions(), key=lambda action: scores[action]))
    else:
        game.step(greedy.act(game.view(game.player)))

print("Totals, the agent's first:", game.totals)
