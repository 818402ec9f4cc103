"""Keeps the shop's stock."""
