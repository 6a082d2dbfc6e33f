"""Optimisers, quadratures, tables and special functions."""
