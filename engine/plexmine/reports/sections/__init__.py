"""The questions that a report asks, a module for each section."""
