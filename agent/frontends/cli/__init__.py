"""The command line. Private."""

from tools.processes.garbage import collect_seldom

__all__: list[str] = []

# Here, so that it comes before the imports of every command.
collect_seldom()
