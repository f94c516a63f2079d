"""Play an agent file with onnxruntime alone, against `greedy`: python onnxruntime_agent.py [AGENT.onnx]

golf_env only runs the game here, and torch is never loaded. The default is the `nine-card` champion.
"""

import json
import os
import sys

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import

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

while not game.over:
    if game.player == 0:
        inputs = {name: array[None] for name, array in game.observe(0).items()}  # a batch of one
        scores = session.run(["scores"], inputs)[0][0]
        game.step(max(game.legal_actions(), key=lambda action: scores[action]))
    else:
        game.step(greedy.act(game.view(game.player)))

print("Totals, the agent's first:", game.totals)
