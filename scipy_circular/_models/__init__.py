"""Models that are built by combining families and laws."""
