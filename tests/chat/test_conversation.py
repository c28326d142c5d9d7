import asyncio
import socket
import sqlite3
import uuid
from contextlib import closing

import pytest
from socketio.exceptions import ConnectionError as SocketRefused

from tests.chat.desk import LENGTH, Desk, Person, new_question, words_in
from tests.servers.app import wait_until
from tests.servers.model import fetch, refusal, search, slow


async def test_second_visitor_reaches_nothing_of_the_first(desk):
    first, second, question = Person(desk.url), Person(desk.url), new_question()
    async with first.tab() as tab:
        await tab.ask(question)
        thread = {"threadId": tab.thread_id}
        own = [
            ("GET", f"/project/thread/{tab.thread_id}", None),
            *(("GET", url, None) for url in tab.downloads),
            ("GET", answer := f"/desk/{tab.view['id']}", None),
            ("GET", f"{answer}/claims/report-1/sources/0", None),
            ("POST", f"{answer}/share", None),
        ]
        assert tab.downloads and {first.call(method, path).status_code for method, path, _ in own} == {200}
        for method, path, body in [
            *own,
            ("GET", f"/project/share/{tab.thread_id}", None),
            ("GET", f"/project/thread/{tab.thread_id}/element/any", None),
            ("PUT", "/project/thread", {**thread, "name": "Mine"}),
            ("PUT", "/project/thread/share", {**thread, "isShared": True}),
            ("DELETE", "/project/thread", thread),
            ("POST", f"/project/file?session_id={tab.session_id}", None),
            ("POST", "/mcp", {}),
            ("POST", f"{answer}/claims/report-1", {"action": "edit", "text": ""}),
            ("DELETE", f"{answer}/share", None),
        ]:
            assert second.call(method, path, json=body).status_code in (401, 404), path
        with pytest.raises(SocketRefused):
            async with second.tab(tab.thread_id, tab.session_id):
                pass
    assert (first.chat_names(), second.chat_names(), second.chat_names("Karsund")) == ([question], [], [])
    desk.reset()
    async with second.tab(tab.thread_id) as theirs:
        await theirs.ask(new_question())
    assert "resume_thread_error" in theirs.latest and "resume_thread" not in theirs.latest
    assert theirs.thread_id != tab.thread_id and question not in desk.model.prompt()


async def test_socket_id_cannot_name_a_folder(desk):
    canaries = [root / "canary" for root in desk.app.folder.glob("groundwire-*")]
    for canary in canaries:
        canary.mkdir(exist_ok=True)
    for ids in ({"session_id": "../canary"}, {"thread_id": "it's"}):
        with pytest.raises(SocketRefused):
            async with Person(desk.url).tab(**ids) as tab:
                await tab.socket.call("clear_session")
    assert canaries and all(canary.is_dir() for canary in canaries)


async def test_reopened_chat_follows_its_run_and_can_stop_it(desk):
    person = Person(desk.url)
    desk.model.script = [search("Karsund Bridge"), slow(120, "never sent")]
    async with person.tab() as tab:
        await tab.send(new_question())
        await tab.next("first_interaction")
    await asyncio.to_thread(wait_until, lambda: len(desk.model.requests) == 2)
    async with person.tab(tab.thread_id) as tab:
        while "Searching: Karsund Bridge" not in (await tab.next("update_message"))["output"]:
            pass
        await tab.socket.emit("stop")
        assert "stopped before it finished" in await tab.reply()


async def test_tab_that_reconnects_gets_the_answer_it_missed(desk):
    person = Person(desk.url)
    async with person.tab() as tab:
        await tab.send(new_question())
        await tab.next("first_interaction")
    async with person.tab(tab.thread_id, tab.session_id) as tab:
        await tab.next("task_end")
        assert LENGTH in words_in(tab.view["blocks"])


async def test_chats_are_searched_paged_renamed_and_deleted_with_their_runs(desk):
    person, questions = Person(desk.url), [new_question(), new_question()]
    for question in questions:
        async with person.tab() as tab:
            await tab.ask(question)
    page = person.list_chats(first=1).json()
    rest = person.list_chats(first=1, cursor=page["pageInfo"]["endCursor"]).json()
    assert [(one["data"][0]["name"], one["pageInfo"]["hasNextPage"]) for one in (rest, page)] == [
        (questions[0], False),
        (questions[1], True),
    ]
    person.call("PUT", "/project/thread", json={"threadId": tab.thread_id, "name": "It's 100%\x00 done"})
    assert person.chat_names("IT'S 100%") == ["It's 100% done"]
    assert len(person.chat_names("KARSU the metr")) == 2
    assert (len(person.chat_names("metres")), person.chat_names("ferry")) == (2, [])

    person.call("DELETE", "/project/thread", json={"threadId": tab.thread_id})
    assert person.chat_names() == questions[:1]
    assert person.call("GET", tab.downloads[0]).status_code == 404
    async with person.tab(tab.thread_id) as reopened:
        assert "deleted" in await reopened.next("resume_thread_error")


@pytest.mark.parametrize(
    ("text", "mode", "files", "panel", "said"),
    [
        (" ", "ask", [], {}, "The question is empty"),
        ("why " * 1001, "ask", [], {}, "The question is longer than the limit of 4,000 characters. Shorten"),
        ("word " * 13_000, "check", [], {}, "The draft is longer than the limit of 60,000 characters. Send"),
        ("Why?", "ask", [("a.png", b"\x89PNG\r\n\x1a\n" + bytes(64))], {}, "a.png could not be read."),
        ("Why?", "ask", [("a.txt", b"text")] * 6, {}, "more than 5 files"),
        ("Why?", "ask", [], {"max_cost_usd": -1}, "Budget in dollars"),
        ("Why?", "ask", [], {"include_domains": "a@b"}, "Only these sites must be one domain"),
        ("Why?", "ask", [], {"provider": "openai"}, "Provider openai is not configured"),
    ],
    ids=range(8),
)
async def test_bad_input_gets_a_sentence_and_starts_nothing(desk, text, mode, files, panel, said):
    person = Person(desk.url)
    async with person.tab() as tab:
        await tab.next("task_end")
        await tab.set(**panel)
        await tab.ask(text, mode, files)
        # A scan is first said to be being read.
        assert said in tab.latest["new_message"]["output"]
    assert (desk.model.requests, person.chat_names()) == ([], [])


async def test_rejected_key_gets_a_sentence_and_no_downloads(desk):
    desk.model.always = refusal(401)
    async with Person(desk.url).tab() as tab:
        assert "DEEPSEEK_API_KEY" in await tab.ask(new_question())
        assert tab.view is None


async def test_no_model_gives_extracts(desk):
    async with Person(desk.url).tab() as tab:
        await tab.next("task_end")
        await tab.set(
            provider="none", recency="any", max_tool_calls="4", max_cost_usd=" $0.10", language=None
        )
        assert "1,280 metres" in await tab.ask(new_question())
    assert desk.model.requests == []


async def test_uploads_are_limited_and_an_abandoned_one_holds_no_place(desk):
    def waiting():
        return set(desk.app.folder.glob("groundwire-*/.files/*/*"))

    # Tabs that other tests have closed may still hold files, which count against the same address.
    person, earlier = Person(desk.url), waiting()
    async with person.tab() as tab:
        assert tab.upload("empty.txt", b"").json() == {"detail": "The file is empty. Attach another."}
        assert tab.upload("large.txt", bytes(20 * 2**20 + 1)).status_code == 413
        with socket.create_connection(("127.0.0.1", desk.app.port)) as abandoned:
            head = f"POST /project/file?session_id={tab.session_id} HTTP/1.1\r\nHost: localhost\r\n"
            head += f"Cookie: groundwire_visitor={person.cookies['groundwire_visitor']}\r\n"
            head += "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 999\r\n\r\n"
            abandoned.sendall(head.encode())
        statuses = [tab.upload("a.txt", b"text").status_code for _ in range(21)]
        assert (statuses[-1], set(statuses), len(waiting())) == (429, {200, 429}, 20)
        await tab.socket.call("clear_session")
    await asyncio.to_thread(wait_until, lambda: waiting() <= earlier)


async def test_attachment_without_a_question_waits_for_one(desk):
    async with Person(desk.url).tab() as tab:
        files = [("notes.txt", b"The quay has 17 moorings."), ("notes.txt", b"The quay has 3 cranes.")]
        assert "What would you like to know?" in await tab.ask("", files=files)
        await tab.ask("What does the quay have?")
    assert all(f"doc://{name} | " in desk.model.prompt(0) for name in ("notes.txt", "2-notes.txt"))


@pytest.mark.parametrize("typed", ["", "Please check the 2025 figures"])
async def test_attachment_is_the_draft(desk, typed):
    draft = f"\ufeff{LENGTH} ([source]({desk.web.url}/bridge)).\r\n".encode()
    async with Person(desk.url).tab() as tab:
        assert LENGTH in await tab.ask(typed, "check", [("draft.md", draft)])
        assert [claim["label"] for claim in tab.view["claims"]] == ["Supported"]


async def test_typed_draft_is_checked_against_the_attachment(desk):
    async with Person(desk.url).tab() as tab:
        await tab.ask("The quay has 17 moorings.", "check", [("notes.txt", b"The old quay has 17 moorings.")])
        [claim] = tab.view["claims"]
    assert (claim["text"], claim["passages"][0]["title"]) == ("The quay has 17 moorings.", "notes.txt")


async def test_link_with_a_request_is_the_article_until_it_is_swapped(desk):
    person, page = Person(desk.url), f"{desk.web.url}/ferry"
    async with person.tab() as tab:
        await tab.ask(f"Please research this: {page}", "article")
        assert tab.asides == ["I took the linked page as the article, and your words as a note about it."]
        assert "Context from the user: Please research this:" in desk.model.prompt(0)
        desk.reset()
        await tab.press()
        assert tab.asides[-1].startswith("I took your words as the article")
        assert "Context from the user" not in desk.model.prompt(0)
    async with person.tab(tab.thread_id) as reopened:
        steps = (await reopened.next("resume_thread"))["steps"]
    assert [step["output"] for step in steps if step["type"] == "system_message"] == tab.asides


async def test_swap_stops_the_run_that_is_under_way(desk):
    desk.model.script, desk.model.always = [slow(120, "never sent")], "Done."
    async with Person(desk.url).tab() as tab:
        await tab.send("The quay has 17 moorings.", "check", [("a.txt", b"The ferry has 3 decks.")])
        await tab.next("element")
        await asyncio.to_thread(wait_until, lambda: desk.model.requests)
        assert "stopped" in (await tab.press()).lower()
    assert [claim["text"] for claim in tab.view["claims"]] == ["The ferry has 3 decks."]


async def test_unreadable_file_loses_no_other(desk):
    good, bad = ("notes.txt", b"The quay has 17 moorings."), ("a.bin", bytes(range(256)))
    async with Person(desk.url).tab() as tab:
        assert LENGTH in await tab.ask(new_question(), files=[bad, good])
        assert "a.bin could not be read" in tab.asides[0] and "doc://notes.txt" in desk.model.prompt(0)
    async with Person(desk.url).tab() as tab:
        assert "Kept for your next message: notes.txt" in await tab.ask("Check this", "check", [bad, good])
        await tab.ask("The quay has 17 moorings.", "check")
        assert tab.view["claims"][0]["passages"][0]["title"] == "notes.txt"


async def test_settings_are_checked_when_confirmed_and_kept_for_the_next_tab(desk):
    person = Person(desk.url)
    async with person.tab() as tab:
        await tab.next("task_end")
        await tab.set(provider="none", max_cost_usd="ten cents")
        assert "Budget in dollars" in (await tab.next("toast"))["message"]
        await tab.set(provider="none")
    async with person.tab() as tab:
        assert (await tab.next("chat_settings"))[0]["initial"] == "none"
        await tab.ask(new_question())
    assert desk.model.requests == []


async def test_local_judge_is_offered_once_for_a_draft_that_had_no_judge(desk):
    draft = f"The length of the Karsund Bridge comes to 1,280 metres ({desk.web.url}/bridge)."
    async with Person(desk.url).tab() as tab:
        await tab.ask(draft, "check")
        assert tab.offer["sent"]["act"] == "swap"
        await tab.set(provider="none")
        await tab.ask(draft, "check")
        assert "370 MB" in tab.offer["label"]
        # This server's model folder is empty, so nothing is downloaded.
        assert "The local judge could not be loaded" in await tab.press()
        assert (
            sum("No model judged" in each for each in tab.asides) == 1
            and "1,280" in tab.view["claims"][0]["text"]
        )


async def test_attached_article_is_named_by_its_title_and_a_note_steers_it(desk):
    person, page = Person(desk.url), f"{desk.web.url}/bridge"
    desk.model.script = [fetch(page)]
    desk.model.always = f"{LENGTH} ({page})."
    async with person.tab() as tab:
        await tab.ask(
            "Focus on its size", "article", [("a.txt", b"Queues grow\r\n\r\nDrivers waited an hour.")]
        )
    assert person.chat_names() == ["Queues grow"]
    assert "Context from the user: Focus on its size" in desk.model.prompt(0)


async def test_malformed_events_are_ignored(desk):
    async with Person(desk.url).tab() as tab:
        for event in (
            "client_message",
            "chat_settings_change",
            "window_message",
            "edit_message",
            "audio_end",
        ):
            for payload in (None, "text", {"message": 3}, {"message": {"id": "../x"}}):
                await tab.socket.emit(event, payload)
        message = {"id": str(uuid.uuid4()), "output": "Why?", "modes": 3}
        await tab.socket.emit("client_message", {"message": message, "fileReferences": [{"id": "gone"}]})
        assert "Attach it again" in await tab.reply()


async def test_chat_answers_when_writes_start_to_fail(desk):
    def alter(statement):
        with closing(sqlite3.connect(desk.app.folder / "data/groundwire.db", timeout=30)) as database:
            for table in ("chats", "runs"):
                database.execute(statement.format(table))

    alter("CREATE TRIGGER full_{0} BEFORE INSERT ON {0} BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    try:
        async with Person(desk.url).tab() as tab:
            reply = await tab.ask(new_question())
    finally:
        alter("DROP TRIGGER full_{0}")
    assert LENGTH in reply and tab.view["warnings"]


async def test_chat_answers_without_a_data_directory(tmp_path):
    (tmp_path / "file").touch()
    with Desk(tmp_path, GROUNDWIRE_DATA_DIR=tmp_path / "file" / "data") as desk:
        person = Person(desk.url)
        async with person.tab() as tab:
            reply = await tab.ask(new_question())
            assert LENGTH in reply and tab.view["warnings"]
            assert LENGTH in person.call("GET", tab.downloads[0]).text
            await tab.ask("When did it open?")
            assert "How long is the Karsund Bridge?" in desk.model.prompt()
        assert "history cannot be reached" in person.list_chats().json()["detail"]
        desk.assert_no_faults()
