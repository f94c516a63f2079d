"""A hole of Golf as the kernels play it, and what each seat knows of it."""
