"""Training with MaskablePPO. Besides the SB3 adapter, only this package imports torch."""
