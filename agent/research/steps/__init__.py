"""A run's only contact with the world: recorded steps, a clock and progress notes.

A journal that replays recorded steps makes the same loop resume after a crash. For that the run must
decide only from step results, so the clock it reads is the one recorded with the last step.
"""

from agent.research.steps.effects import Effects
from agent.research.steps.journal import (
    Branch,
    DirectJournal,
    Journal,
    Reader,
    StoppableJournal,
    Stopped,
    beside,
)

__all__ = ["Branch", "DirectJournal", "Effects", "Journal", "Reader", "StoppableJournal", "Stopped", "beside"]
