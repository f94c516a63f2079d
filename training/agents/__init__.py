"""Networks as agents, live or exported."""
