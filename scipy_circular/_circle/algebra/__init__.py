"""Sums, multiples, Möbius images and wrapped laws."""
