"""The environments as PettingZoo and Gymnasium expect them."""
