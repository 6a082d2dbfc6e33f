"""What a law on the torus computes from its log density alone."""
