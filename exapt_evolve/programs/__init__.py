"""Tree programs: one engine, to which each world brings a primitive set."""
