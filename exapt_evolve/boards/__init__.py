"""Chromosomes of boxes, and the genetic algorithm of Graham (2008), chapter 6."""
