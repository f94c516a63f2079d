"""`golf bench`: algorithms x problems x seeds on an equal budget. Only learners import torch."""
