"""Work that both trains and evaluates: best responses and sweeps."""
