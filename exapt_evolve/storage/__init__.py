"""The run folder: its files, their formats, and reading them back."""
