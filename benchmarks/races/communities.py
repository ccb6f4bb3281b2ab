"""Races."""

RACES = []
