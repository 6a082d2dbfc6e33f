"""One family a file, and what the two kernels share."""
