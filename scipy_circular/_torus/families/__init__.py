"""The named families on the torus."""
