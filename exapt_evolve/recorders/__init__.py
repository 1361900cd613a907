"""Measurements that a study can add to its history and results."""
