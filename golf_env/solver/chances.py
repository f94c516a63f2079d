"""The chance of the cards at each ending, which a public tree holds only multiplied by the margin."""

import dataclasses

import numpy as np

from golf_env.games.golf.core.state import NOBODY, pack_rules
from golf_env.games.golf.solving.public_tree import GolfPublicTree
from golf_env.games.golf.solving.worths import worth_tables
from golf_env.games.tree import LEADER, PublicTree
from golf_env.plumbing.arrays import Doubles


def ending_chances(tree: PublicTree) -> Doubles:
    """Its `worths` if the leader always won by 1: by going out, where nothing else scores."""
    assert isinstance(tree, GolfPublicTree)
    rules = tree._rules
    free = dict.fromkeys(rules.ranks, 0)
    flat = dataclasses.replace(
        rules, points=free, block_bonus=0, block_penalty=0, set_bonus=(), out_penalty=0, out_bonus=-1
    )
    keys = np.unique(np.concatenate([np.unique(ends["table"]) for *_, ends in tree._walk(with_endings=True)]))
    leader_out = keys - keys % 3 + LEADER - NOBODY
    return worth_tables(rules, pack_rules(flat), leader_out, tree._deepest_pile).ravel()
