"""Distributions, descriptions and classical tests."""

__all__: list[str] = []
