"""Running jobs in this process, in a pool, or on Ray."""
