"""The bodies of the research routes, and the request that each stands for."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from agent.schema.outline import Outline
from agent.schema.output_schema import OutputSchema
from agent.schema.request import TAKEN_BY, NotEmpty, Options, Question, Request, Text, Tidy, Title, Url, Words
from agent.schema.result import ModeName, Result

Follows = Annotated[
    Annotated[str, Field(max_length=100), Tidy] | None,
    Field(description="The id of your earlier deep report, to extend or redo its sections."),
]


def example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


class VendorBody(BaseModel):
    """Other vendors' clients send null for what was not set, and fields that mean nothing here."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        return {name: value for name, value in body.items() if value is not None}


class ResearchBody(Options):
    def _request(self, **fields: Any) -> Request:
        return Request(**self.model_dump(include={*Options.model_fields, *TAKEN_BY}), **fields)


class QuestionBody(ResearchBody):
    model_config = example(question="How tall is the Eiffel Tower?")

    question: Annotated[Question, NotEmpty]

    def request(self, mode: ModeName) -> Request:
        return self._request(mode=mode, question=self.question)


class AskBody(QuestionBody):
    output_schema: OutputSchema | None = None


class PlanBody(AskBody):
    model_config = example(question="Can tidal power compete on cost?")

    words: Words | None = None
    follows: Follows = None


class DeepBody(PlanBody):
    model_config = example(question="Can tidal power compete on cost?", outline=["Costs", "Projects"])

    outline: Outline | None = Field(None, description="The sections. Without it, the model plans them.")


class ArticleBody(ResearchBody):
    model_config = example(
        title="Tower repainted", body="The Eiffel Tower has a new coat.", write_hindi=False
    )

    title: Title | None = None
    body: Text = Field("", description="The article's text. Give this or `url`.")
    url: Url | None = None
    write_hindi: bool = Field(True, description="Also write the new article, in Hindi or `language`.")

    def request(self) -> Request:
        mode = "write" if self.write_hindi else "article"
        return self._request(mode=mode, title=self.title, text=self.body, url=self.url)


class DraftBody(ResearchBody):
    model_config = example(text="The Eiffel Tower is 330 metres tall.")

    text: Annotated[Text, NotEmpty]

    def request(self) -> Request:
        return self._request(mode="check", text=self.text)


class RunBody(ResearchBody):
    model_config = example(mode="topic", question="Tidal power")

    mode: ModeName = "ask"
    question: Question = Field("", description="For ask, quick, topic and deep.")
    topic: Question = Field("", description="For topic, in place of `question`.")
    title: Title | None = None
    body: Text = Field("", description="For article and write.")
    text: Text = Field("", description="For check.")
    url: Url | None = Field(None, description="In place of `body` or `text`.")
    outline: Outline | None = Field(None, description="For deep.")
    words: Words | None = None
    follows: Follows = None
    output_schema: OutputSchema | None = None

    def request(self) -> Request:
        question, text = self.question or self.topic, self.body or self.text
        return self._request(mode=self.mode, question=question, title=self.title, text=text, url=self.url)


class FailedResult(Result):
    """A run that produced nothing useful."""

    detail: str
