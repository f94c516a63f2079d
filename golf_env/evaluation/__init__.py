"""How strong an agent is, and how sure we are of it."""
