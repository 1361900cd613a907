"""Watching champions."""
