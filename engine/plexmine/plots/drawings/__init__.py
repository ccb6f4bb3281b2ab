"""Drawings of nodes and their links."""
