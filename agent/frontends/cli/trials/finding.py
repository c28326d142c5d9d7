"""The outcome of one trial."""

from dataclasses import dataclass
from typing import Literal

# A warning is a fault that something else makes up for. "off" is what the settings leave out.
Outcome = Literal["ok", "warn", "fail", "off"]


@dataclass(frozen=True)
class Finding:
    part: str
    name: str
    outcome: Outcome
    detail: str
    remedy: str = ""
