"""What to allow for when rows are not independent draws: series, groups and relative weights."""
