"""How fast wildsuit is, beside its peers. Run `make benchmark`, or `python -m benchmarks.speed`."""
