"""Finite mixtures of any components."""
