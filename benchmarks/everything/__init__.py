"""Every analysis at its defaults, on networks of several shapes and sizes."""
