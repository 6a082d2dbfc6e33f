"""Windows, blocked evaluation, input checks and numerical tools that know no family."""
