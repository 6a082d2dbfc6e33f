"""A copula with any marginals."""
