"""Turns results into text for terminals and programs."""
