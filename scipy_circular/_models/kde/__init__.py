"""Kernel densities on the circle and the torus."""
