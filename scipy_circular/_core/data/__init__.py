"""Users' values, checked: windows, gaps, weights, codes and rounding."""
