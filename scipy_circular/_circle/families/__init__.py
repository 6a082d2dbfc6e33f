"""The named families on the circle."""
