"""What a run has to show, before it is laid out as a result."""

from dataclasses import dataclass, field
from typing import Any, Self

from agent.annotations.text import CheckedText, joined
from agent.schema.result import CONFIRMED, Category, Claim, Status, TextField


@dataclass
class Answer:
    status: Status
    stop_reason: str
    report: CheckedText
    category: Category | None = None
    research_report: CheckedText | None = None
    article: CheckedText | None = None
    data: Any = None
    data_claims: list[Claim] = field(default_factory=list)

    @classmethod
    def of(cls, report: CheckedText, category: Category | None = None) -> Self:
        return cls("answered", "finished", report, category)

    @classmethod
    def notice(cls, status: Status, stop_reason: str, markdown: str) -> Self:
        """Code's own words, in place of an answer."""
        return cls(status, stop_reason, CheckedText(markdown))

    @property
    def texts(self) -> dict[TextField, CheckedText]:
        texts: dict[TextField, CheckedText | None] = {
            "report": self.report,
            "research_report": self.research_report,
            "hindi_article": self.article,
        }
        return {name: text for name, text in texts.items() if text is not None}

    @property
    def sources(self) -> list[str]:
        cited = (url for text in self.texts.values() for url in text.sources)
        confirmed = (claim for claim in self.data_claims if claim.verdict in CONFIRMED)
        return list(
            dict.fromkeys([*cited, *(each.source_url for claim in confirmed for each in claim.evidence)])
        )

    def mark_partial(self, stop_reason: str, label: str, why: str) -> None:
        self.status, self.stop_reason = "partial", stop_reason
        self.report = joined([f"**{label}.** {why}\n\n", self.report])


def not_its_own_proof(claim: Claim, *, is_finding: bool) -> Claim:
    """The new article may repeat the original. A finding has to come from somewhere else."""
    if is_finding and claim.verdict in CONFIRMED and not claim.independent_sources:
        return claim.model_copy(update={"verdict": "weak", "reason": "only the article itself says this"})
    return claim
