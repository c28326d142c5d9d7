"""A public server with logins, on PostgreSQL."""

import asyncio
from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp import web
from playwright.async_api import expect
from socketio.exceptions import ConnectionError as SocketRefused

from tests.chat.desk import LENGTH, Desk, Person, new_question
from tests.servers.app import groundwire
from tests.servers.base import LoopbackServer

pytestmark = pytest.mark.asyncio(loop_scope="module")

EDITOR, INTERN = ("editor", "pass:word-1"), ("intern", "पासवर्ड-2")
BRIEFING = """
title = "Harbour desk"
schedule = "0 7 29 2 *"
readers = ["editor"]
[[topics]]
question = "How long is the Karsund Bridge?"
"""


class OAuthProvider(LoopbackServer):
    async def handle(self, request):
        return web.json_response({"access_token": "token", "email": "editor"})


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("login")
    (folder / "briefing.toml").write_text(BRIEFING)
    with OAuthProvider() as provider:
        names = ("CLIENT_ID", "CLIENT_SECRET", "AUTH_URL", "TOKEN_URL", "USER_INFO_URL", "SCOPES")
        with Desk(
            folder,
            GROUNDWIRE_DATABASE_URL=postgres.new_database(),
            GROUNDWIRE_LOGINS=",".join(map(":".join, (EDITOR, INTERN))),
            GROUNDWIRE_ALLOWED_HOSTS="127.0.0.1",
            GROUNDWIRE_TRUSTED_PROXIES=1,
            GROUNDWIRE_VISITOR_RUNS=0,
            GROUNDWIRE_BRIEFING_FILE=folder / "briefing.toml",
            **{f"OAUTH_GENERIC_{name}": provider.url for name in names},
        ) as desk:
            yield desk


def logged_in(desk, login):
    person = Person(desk.url)
    assert person.log_in(*login).status_code == 200
    return person


async def test_login_lifts_the_visitor_limit_and_shows_the_briefing_to_its_readers(desk, visit):
    made = await asyncio.to_thread(
        groundwire, "brief", "briefing.toml", env=desk.app.env, cwd=desk.app.folder
    )
    assert made.returncode == 0, made.stderr
    chat = await visit(desk.url)
    for password in ("wrong", EDITOR[1]):
        await chat.page.locator("#email").fill("editor")
        await chat.page.locator("#password").fill(password)
        await chat.page.get_by_role("button", name="Log in").click()
        if password == "wrong":
            await expect(chat.page.get_by_role("alert")).to_contain_text("name or password is wrong")
    await chat.ready()
    for button in ("Briefing", "Latest briefing"):
        await chat.page.get_by_role("button", name=button, exact=True).click()
    await expect(chat.replies).to_contain_text("Harbour desk")
    await expect(await chat.ask(new_question())).to_contain_text(LENGTH)
    await chat.page.locator("#user-nav-button").click()
    await chat.page.get_by_text("Log out").click()
    await expect(chat.page.locator("#password")).to_be_visible()

    intern = logged_in(desk, INTERN)
    assert "Latest briefing" not in intern.call("GET", "/project/settings").text
    async with intern.tab() as tab:
        assert "no briefing to show" in await tab.ask("", command="Latest briefing")
    assert intern.chat_names() == []


async def test_nothing_is_open_without_a_login(desk):
    stranger = Person(desk.url)
    assert stranger.call("POST", "/auth/header").status_code == 400
    assert stranger.list_chats().status_code == stranger.call("POST", "/project/file").status_code == 401
    with pytest.raises(SocketRefused):
        async with stranger.tab():
            pass


async def test_password_guessing_is_slowed(desk):
    guesser = Person(desk.url, **{"X-Forwarded-For": "203.0.113.9"})
    # Enough to pass the limit even if the minute turns meanwhile.
    statuses = [guesser.log_in("editor", f"guess-{number}").status_code for number in range(21)]
    assert statuses[:10] == [401] * 10 and 429 in statuses


async def test_oauth_account_is_not_the_password_login_of_the_same_name(desk):
    async with logged_in(desk, EDITOR).tab() as tab:
        await tab.ask(new_question())
    person = Person(desk.url)
    [state] = parse_qs(urlsplit(person.call("GET", "/auth/oauth/generic").headers["location"]).query)["state"]
    person.call("GET", "/auth/oauth/generic/callback", params={"code": "code", "state": state})
    assert person.chat_names() == []
    async with person.tab() as tab:
        assert LENGTH in await tab.ask(new_question())


async def test_login_outlives_a_restart_but_not_its_password(desk):
    editor, intern, question = logged_in(desk, EDITOR), logged_in(desk, INTERN), new_question()
    async with editor.tab() as tab:
        await tab.ask(question)
    desk.app.env["GROUNDWIRE_LOGINS"] = f"{':'.join(EDITOR)},intern:changed"
    await asyncio.to_thread(desk.app.restart)
    assert editor.chat_names()[0] == question
    async with editor.tab(tab.thread_id) as reopened:
        assert LENGTH in (await reopened.next("resume_thread"))["steps"][-1]["output"]
    assert intern.list_chats().status_code == 401
    intern.headers["Authorization"] = f"Bearer {intern.cookies.pop('access_token')}"
    assert intern.list_chats().status_code == 401
