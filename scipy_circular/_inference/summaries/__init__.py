"""Summaries of samples."""
