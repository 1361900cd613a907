"""The 2D navigator of Graham's thesis (chapter 7), on pymunk's physics."""
