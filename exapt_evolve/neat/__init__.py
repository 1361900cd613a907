"""NEAT: neat-python does the search, and its genomes run as compiled networks."""
