"""Briefings: a file of topics, researched under one cap and compared with their last run. Private."""

__all__: list[str] = []
