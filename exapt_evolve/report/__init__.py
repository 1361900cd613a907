"""One page that says whether exaptation helped, and what was reused."""
