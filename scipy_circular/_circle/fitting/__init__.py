"""Fitting a family on the circle."""
