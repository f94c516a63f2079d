"""Play one game through PettingZoo: `greedy` in the first seat, and random moves in the others."""

import golf_env

env = golf_env.env("eight-card", players=3)
greedy = golf_env.load_agent("greedy", env.rules)
returns = dict.fromkeys(env.possible_agents, 0.0)

env.reset(seed=1)
for seat, agent in enumerate(env.possible_agents):
    env.action_space(agent).seed(seat)

for agent in env.agent_iter():
    seen, reward, terminated, truncated, info = env.last()
    returns[agent] += reward  # all that this seat was paid since its last move
    if terminated or truncated:
        env.step(None)
    elif agent == "player_0":
        env.step(greedy.act(env.game.view(0)))
    else:
        env.step(env.action_space(agent).sample(seen["action_mask"]))

for agent, total in zip(env.possible_agents, env.game.totals, strict=True):
    print(f"{agent}: {total} points, return {returns[agent]:+.1f}")
