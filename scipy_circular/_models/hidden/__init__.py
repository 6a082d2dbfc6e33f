"""Hidden Markov models: a chain of states, each with its own law of a row."""
