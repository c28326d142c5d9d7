"""Text as it is written, through the routes. Each reply waits until the client has seen its first part."""

import openai
import pytest

from tests.compat.site import QUESTION
from tests.servers.judge import correct
from tests.servers.model import BREAK, Written
from tests.servers.story import Story, events_in


@pytest.fixture
def story(site):
    site.model.judge_requests.clear()
    return Story(site.web.url)


@pytest.fixture
def pieces():
    return []


@pytest.fixture
def stream(site, pieces):
    def read(**options):
        with openai.OpenAI(api_key=site.key, base_url=f"{site.app.url}/api/v1") as client:
            messages = [{"role": "user", "content": QUESTION}]
            for chunk in client.chat.completions.create(
                model="ask", messages=messages, stream=True, stream_options=options
            ):
                pieces.extend(filter(None, [chunk.choices[0].delta.content]))
        return "".join(pieces)

    return read


def test_events_carry_each_paragraph_on_request_and_can_be_resumed(site, story):
    seen = []
    written = Written(
        f"{story.bridge}\n\n", lambda: any(each.kind == "settled" for each in seen), story.ferry
    )
    site.model.script = [story.read, written]
    path = f"/api/runs/{site.http.post('/api/runs', json={'question': QUESTION}).json()['id']}/events"
    with site.http.stream("GET", f"{path}?text=true") as reply:
        for event in events_in(reply.iter_lines()):
            seen.append(event)
    texts = [event for event in seen if event.kind == "text"]
    assert [(each.data["field"], each.data["text"]) for each in texts] == [
        ("report", story.bridge),
        ("report", story.ferry),
    ]
    assert seen[-1].data["report"] == f"{story.bridge}\n\n{story.ferry}"

    resumed = site.http.get(f"{path}?text=true", headers={"Last-Event-ID": texts[0].id})
    assert list(events_in(resumed.iter_lines())) == seen[seen.index(texts[0]) + 1 :]
    plain = list(events_in(site.http.get(path).iter_lines()))
    assert [each.data for each in plain] == [
        each.data for each in seen if each.kind not in ("text", "settled")
    ]
    assert [int(each.id) for each in plain] == list(range(1, len(plain) + 1))


def test_openai_text_comes_in_one_piece_unless_the_request_opts_in(site, story, stream, pieces):
    site.model.script = [
        story.read,
        Written(f"{story.bridge}\n\n", lambda: site.model.judge_requests, story.ferry),
    ]
    assert "35 minutes" in stream()
    assert len(pieces) == 1


def test_openai_paragraphs_are_sent_only_once_final(site, story, stream, pieces):
    written = Written(f"{story.wrong_tunnel}\n\n", lambda: pieces, story.ferry)
    site.model.script = [
        story.read,
        written,
        correct(story.tunnel),
        story.read,
        story.tunnel + "\n\n" + story.ferry,
    ]
    by_paragraph = stream(by_paragraph=True)
    assert "2,560" in pieces[0]
    assert "9,100" not in pieces[0]
    assert "Ferry" not in pieces[0]
    assert by_paragraph.index("35 minutes") < by_paragraph.index("9,100 metres long (source).” is now")
    pieces.clear()
    assert by_paragraph.startswith(stream())


def test_openai_notices_follow_the_paragraphs(site, story, stream, pieces):
    written = Written(f"{story.bridge}\n\n", lambda: pieces, f"{story.ferry} The tun", finish_reason="length")
    site.model.script = [story.read, written]
    text = stream(by_paragraph=True)
    assert text.index("1,280") < text.index("35 minutes") < text.index("Cut off")
    assert text.count("1,280 metres") == 1


def test_openai_reader_is_told_when_sent_paragraphs_were_withdrawn(site, story, stream, pieces):
    site.model.script = [story.read, Written(f"{story.ferry}\n\n", lambda: pieces, BREAK), story.bridge]
    before, after = stream(by_paragraph=True).split("Disregard the text above")
    assert ("Ostby" in before, "Ostby" in after, "1,280 metres" in after) == (True, False, True)
