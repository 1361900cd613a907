"""Evolve agents across a change of task, and measure what that was worth."""
