"""Evolving the bodies and brains of virtual creatures together."""
