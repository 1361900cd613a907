"""What the eel studies record: which motors an eel uses, and pictures of how it swims."""
