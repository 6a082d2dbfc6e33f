"""Kato and Pewsey's bivariate wrapped Cauchy family."""
