"""Laws of unit vectors, on the sphere in any dimension."""
