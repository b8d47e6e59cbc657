"""Compiled code on arrays and scalars."""
