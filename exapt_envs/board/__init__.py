"""The game board of Graham (2008), chapter 6: boxes on a grid, judged six ways."""
