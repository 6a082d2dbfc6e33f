"""From raw angles to summaries, estimates with their uncertainty, and tests."""
