"""Wehrly and Johnson's stationary Markov process."""
