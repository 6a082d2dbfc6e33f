"""Copulas with a Wehrly-Johnson pair on each edge of a tree."""
