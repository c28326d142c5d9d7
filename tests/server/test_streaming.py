from tests.servers.model import Written
from tests.servers.story import Story, events_in


def test_kill_in_mid_answer_ends_with_the_text_that_was_written_after_it(new_app, model, fake_web):
    story = Story(fake_web.url)
    model.script = [story.read, Written(f"{story.ferry}\n\n", lambda: False), story.whole]
    with new_app() as app:
        run_id = app.submit(question="How long are the crossings?")
        path = f"/api/runs/{run_id}/events?text=true"
        with app.http.stream("GET", path) as reply:
            settled = next(event for event in events_in(reply.iter_lines()) if event.kind == "settled")
        app.restart()
        result = app.ended(run_id)
        rest = list(events_in(app.http.get(path, headers={"Last-Event-ID": settled.id}).iter_lines()))

    assert (result["status"], result["report"], len(model.requests)) == ("answered", story.whole, 3)
    told = [event for event in rest if event.kind in ("withdrawn", "text")]
    assert told[0].kind == "withdrawn"
    assert "\n\n".join(event.data["text"] for event in told[1:]) == story.whole
