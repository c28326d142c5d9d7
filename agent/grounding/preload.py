"""Importing this makes a worker process ready to check, so that the first text does not wait for it."""

from agent.grounding import annotate, check, patches, rows
from agent.grounding.judges import model
from agent.grounding.values.language import language_of

__all__ = ["annotate", "check", "model", "patches", "rows"]

language_of("This loads the language model.")
