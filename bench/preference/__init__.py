"""Benchmarks of preference learning. Run them from bench/, as `python -m preference.gaps`."""
