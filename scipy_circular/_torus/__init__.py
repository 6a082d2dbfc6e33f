"""Distributions on the torus."""
