"""Each section is a function that yields blocks, or none where it has nothing to say."""
