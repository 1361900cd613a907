"""Virtual creatures: trees of boxes, joined by servo-driven universal joints."""
