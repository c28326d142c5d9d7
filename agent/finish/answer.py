"""What a run has to show, before it is laid out as a result."""

from dataclasses import dataclass, field

from agent.result import Category, Claim, Status


@dataclass
class Answer:
    status: Status
    stop_reason: str
    report: str
    claims: list[Claim] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    category: Category | None = None
    research_report: str | None = None
    article: str | None = None
    # The claims before this one are the findings'.
    article_claims_start: int = 0

    def mark_partial(self, stop_reason: str, label: str, why: str) -> None:
        self.status, self.stop_reason = "partial", stop_reason
        self.report = f"**{label}.** {why}\n\n{self.report}"
