"""The generational loop, and the processes that run it."""
