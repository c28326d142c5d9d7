"""The bodies of the research routes, and the request that each stands for."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from agent.request import NotEmpty, Options, Question, Request, Text, Title, Url
from agent.result import ModeName, Result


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
        return Request(**self.model_dump(include=set(Options.model_fields)), **fields)


class QuestionBody(ResearchBody):
    model_config = example(question="How tall is the Eiffel Tower?")

    question: Annotated[Question, NotEmpty]

    def request(self, mode: ModeName) -> Request:
        return self._request(mode=mode, question=self.question)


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
    question: Question = Field("", description="For ask, quick and topic.")
    topic: Question = Field("", description="For topic, in place of `question`.")
    title: Title | None = None
    body: Text = Field("", description="For article and write.")
    text: Text = Field("", description="For check.")
    url: Url | None = Field(None, description="In place of `body` or `text`.")

    def request(self) -> Request:
        question, text = self.question or self.topic, self.body or self.text
        return self._request(mode=self.mode, question=question, title=self.title, text=text, url=self.url)


class FailedResult(Result):
    """A run that produced nothing useful."""

    detail: str
