"""The copula on the d-torus."""
