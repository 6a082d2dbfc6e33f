"""Mardia's bivariate von Mises family."""
