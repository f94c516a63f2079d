"""`golf bench`: algorithms x rules x seeds on an equal budget. Only the built-in learners import torch."""
