"""The trivariate wrapped Cauchy copula."""
