"""A round of Skip-Bo as the kernels play it, and what each seat knows of it."""
