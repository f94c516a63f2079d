"""What an algorithm is set to do: what is played, on what budget, and how its agent is measured."""
