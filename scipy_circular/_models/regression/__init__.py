"""The law of an angle given covariates."""
