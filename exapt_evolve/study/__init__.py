"""Studies as data: their schema, and how a file becomes one."""
