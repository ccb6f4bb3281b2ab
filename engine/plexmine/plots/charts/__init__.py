"""Charts of what the analyses return, a file a subject."""
