import json
import threading

import httpx
import openai
import pytest

from tests.compat.site import QUESTION
from tests.servers.app import wait_until
from tests.servers.model import cut_off, fetch, refusal, researcher, slow
from tests.servers.web import Page


@pytest.fixture
def client(site):
    with openai.OpenAI(api_key=site.key, base_url=f"{site.app.url}/api/v1") as client:
        yield client


def user(content=QUESTION):
    return {"role": "user", "content": content}


def test_the_models_are_the_modes(client):
    assert [model.id for model in client.models.list()] == [
        "ask",
        "quick",
        "topic",
        "deep",
        "article",
        "write",
        "check",
    ]
    assert client.models.retrieve("Quick").id == "quick"
    with pytest.raises(openai.NotFoundError, match="ask, quick"):
        client.chat.completions.create(model="gpt-4o", messages=[user()])


def test_a_completion_carries_the_checked_text_and_the_runs_usage(site, client):
    reply = client.chat.completions.create(model="quick", messages=[user()], temperature=0.2, stop=None)
    openai.types.chat.ChatCompletion.model_validate(reply.to_dict())
    run = site.http.get(f"/api/runs/{reply.id.removeprefix('chatcmpl-')}").json()
    assert (reply.model, run["mode"], reply.choices[0].finish_reason) == ("quick", "quick", "stop")
    assert reply.choices[0].message.content.startswith("The Karsund Bridge is 1,280 metres long")
    assert reply.usage.prompt_tokens == run["usage"]["input_tokens"] > 0
    assert reply.usage.total_tokens == reply.usage.prompt_tokens + run["usage"]["output_tokens"]


def test_each_annotation_spans_exactly_its_link(site, client):
    site.web.pages["/Ferry_(Ostby)"] = Page("Ostby Ferry", site.web.pages["/ferry"].text)
    bridge, ferry = f"{site.web.url}/bridge", f"{site.web.url}/Ferry_(Ostby)"
    site.model.script += [
        fetch(bridge, ferry),
        f"# 🌉 पुल [a]\n\nThe Karsund Bridge opened in 1994 ([the \\[first\\] one]({bridge})). "
        f"A crossing on the ferry takes 35 minutes ([ferry](<{ferry}>)).",
    ]
    message = client.chat.completions.create(model="ask", messages=[user()]).choices[0].message
    cited = [annotation.url_citation for annotation in message.annotations]
    assert [(one.url, one.title) for one in cited] == [(bridge, "Karsund Bridge"), (ferry, "Ostby Ferry")]
    assert "🌉" in message.content
    for one, label in zip(cited, ("[the \\[first\\] one](", "[ferry]("), strict=True):
        assert message.content[one.start_index :].startswith(label)
        assert message.content[one.end_index - 1 :].startswith(")).")


def test_earlier_messages_are_the_conversation_and_system_messages_the_context(site, client):
    parts = [{"type": "text", "text": "And how long"}, {"type": "text", "text": "is it?"}]
    messages = [
        {"role": "system", "content": "The reader is a civil engineer."},
        {"role": "assistant", "content": "Hello!"},
        user("When did the Karsund Bridge open?"),
        {"role": "assistant", "content": f"In 1994 ([source]({site.web.url}/bridge#:~:text=opened%20in))."},
        {"role": "assistant", "content": None},
        user(parts),
    ]
    client.chat.completions.create(model="ask", messages=messages)
    system, asked, said, last = (message["content"] for message in site.model.requests[0]["messages"])
    assert (asked, said) == (
        "When did the Karsund Bridge open?",
        f"In 1994 ([source]({site.web.url}/bridge)).",
    )
    assert "civil engineer" in last and "civil engineer" not in system
    assert last.endswith("And how long\n\nis it?")


def test_check_takes_the_message_as_the_draft_and_cites_only_what_was_read(site, client):
    draft = (
        f"The Karsund Bridge is 1,820 metres long ([source]({site.web.url}/bridge)).\n\n"
        f"The Sundby quarry closed in 1961 ([archive]({site.web.url}/gone))."
    )
    message = client.chat.completions.create(model="check", messages=[user(draft)]).choices[0].message
    assert "[CONTRADICTED:" in message.content or "[UNVERIFIED:" in message.content
    assert "/gone" in message.content and "1 unchecked" in message.content.partition("\n")[0]
    assert {one.url_citation.url for one in message.annotations} == {f"{site.web.url}/bridge"}


def test_an_address_alone_is_the_article_to_read(site, client):
    client.chat.completions.create(model="article", messages=[user(f"{site.web.url}/tunnel")])
    assert "2,560 metres" in site.model.prompt(0)


def test_a_cut_off_answer_finishes_with_length(site, client):
    site.model.always = researcher(site.web.url, cut_off("The Karsund Bridge is 1,280 metres long. It was"))
    assert client.chat.completions.create(model="ask", messages=[user()]).choices[0].finish_reason == "length"


def test_a_stream_adds_up_to_the_same_completion(client):
    asked = {"model": "ask", "messages": [user()]}
    whole = client.chat.completions.create(**asked).choices[0].message
    with client.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
        streamed = stream.get_final_completion()
    message = streamed.choices[0].message
    assert (message.content, message.annotations) == (whole.content, whole.annotations)
    assert "Searching: Karsund Bridge length" in message.reasoning_content
    assert streamed.choices[0].finish_reason == "stop" and streamed.usage.total_tokens > 0


def test_a_stream_is_kept_alive_and_never_holds_unchecked_text(site):
    released = threading.Event()
    draft = f"The Karsund Bridge is 1,280 metres long ([source]({site.web.url}/never-retrieved))."

    def held(_):
        return draft if released.is_set() else slow(0.05, held)

    site.model.always, lines = researcher(site.web.url, held), []
    body = {"model": "ask", "messages": [user()], "stream": True}
    with site.http.stream("POST", "/api/v1/chat/completions", json=body) as reply:
        for line in filter(None, reply.iter_lines()):
            lines.append(line)
            if line.startswith(":"):
                released.set()
    chunks = [json.loads(line[6:]) for line in lines[:-1] if line.startswith("data: ")]
    assert lines[-1] == "data: [DONE]"
    assert "1,280 metres" in "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks)
    assert "never-retrieved" not in "".join(lines)


@pytest.mark.parametrize("stream", [True, False])
def test_hanging_up_cancels_the_run(site, stream):
    site.model.always = slow(60, "Too late.")
    body = {"model": "ask", "messages": [user()], "stream": stream}
    with pytest.raises(httpx.ReadTimeout):
        site.http.post("/api/v1/chat/completions", json=body, timeout=0.5)
    wait_until(site.runs)
    assert site.only_run_ends_as() == "cancelled"


def test_a_failed_run_is_an_error_that_the_client_does_not_retry(site, client):
    site.model.always = refusal(401, "bad key")
    with pytest.raises(openai.InternalServerError) as caught:
        client.chat.completions.create(model="ask", messages=[user()])
    assert (caught.value.status_code, caught.value.type, len(site.runs())) == (502, "server_error", 1)
    with pytest.raises(openai.APIError, match="key"):
        list(client.chat.completions.create(model="ask", messages=[user()], stream=True))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"messages": [user(" ")]}, "question is empty"),
        ({"messages": [user("x" * 4001)]}, "limit of 4,000"),
        ({"messages": [user(), {"role": "assistant", "content": "It is"}]}, "must end with"),
        ({"messages": [user([{"type": "image_url", "image_url": {"url": "data:,"}}])]}, "Only text"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"n": 2}, "n: "),
    ],
)
def test_what_cannot_be_done_is_a_bad_request(client, fields, named):
    with pytest.raises(openai.BadRequestError) as caught:
        client.chat.completions.create(**{"model": "ask", "messages": [user()]} | fields)
    assert named in caught.value.body["message"]


def test_a_wrong_key_and_a_used_quota_raise_the_clients_own_errors(site, client):
    with pytest.raises(openai.AuthenticationError) as caught:
        client.with_options(api_key="wrong").models.list()
    assert caught.value.code == "invalid_api_key"
    site.use_up_the_days_runs()
    with pytest.raises(openai.RateLimitError) as caught:
        client.with_options(max_retries=0).chat.completions.create(
            model="ask", messages=[user()], stream=True
        )
    assert int(caught.value.response.headers["Retry-After"]) > 0
