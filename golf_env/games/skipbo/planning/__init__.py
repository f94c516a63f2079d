"""Where a seat can get to within its turn."""
