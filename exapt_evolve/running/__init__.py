"""The generational loop, what it records, and running a whole study."""
