"""Numerical defaults, for a law that is known by its density."""
