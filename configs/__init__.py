"""The presets, and the settings of the learners and benchmarks."""
