"""Abe and Ley's law of a direction with a length, such as a speed."""
