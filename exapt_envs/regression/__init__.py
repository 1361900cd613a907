"""The regression world: predict a function, its derivative, or a table of data."""
