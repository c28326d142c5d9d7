"""A public server with logins, on PostgreSQL."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp import web
from playwright.async_api import expect
from socketio.exceptions import BadNamespaceError
from socketio.exceptions import ConnectionError as SocketRefused

from tests.chat.desk import LENGTH, Desk, Person, new_question, words_in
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
    profile = {"email": "editor"}

    async def handle(self, request):
        return web.json_response({"access_token": "token", **self.profile})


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
            GROUNDWIRE_OAUTH_ALLOW="editor, @Harbour.example",
            GROUNDWIRE_VISITOR_RUNS=0,
            GROUNDWIRE_BRIEFING_FILE=folder / "briefing.toml",
            **{f"OAUTH_GENERIC_{name}": provider.url for name in names},
        ) as desk:
            desk.provider = provider
            yield desk


def logged_in(desk, login):
    person = Person(desk.url)
    assert person.log_in(*login).status_code == 200
    return person


def by_oauth(desk, **profile):
    person, desk.provider.profile = Person(desk.url), profile
    [state] = parse_qs(urlsplit(person.call("GET", "/auth/oauth/generic").headers["location"]).query)["state"]
    person.call("GET", "/auth/oauth/generic/callback", params={"code": "code", "state": state})
    return person


async def in_browser(desk, visit, login):
    chat = await visit(desk.url, extra_http_headers={"X-Forwarded-For": "203.0.113.20"})
    await chat.page.locator("#email").fill(login[0])
    await chat.page.locator("#password").fill(login[1])
    await chat.page.get_by_role("button", name="Log in").click()
    return await chat.ready()


async def test_login_lifts_the_visitor_limit_and_shows_the_briefing_to_its_readers(desk, visit):
    for _ in range(2):
        made = await asyncio.to_thread(
            groundwire, "brief", "briefing.toml", env=desk.app.env, cwd=desk.app.folder
        )
        assert made.returncode == 0, made.stderr
    chat = await visit(desk.url)
    for name, password in (("editor", "wrong"), EDITOR):
        await chat.page.locator("#email").fill(name)
        await chat.page.locator("#password").fill(password)
        await chat.page.get_by_role("button", name="Log in").click()
        if password == "wrong":
            await expect(chat.page.get_by_role("alert")).to_contain_text("name or password is wrong")
            await expect(chat.page.locator("[data-sonner-toast]")).to_be_hidden()
    await chat.ready()
    for button in ("Briefing", "Latest briefing"):
        await chat.page.get_by_role("button", name=button, exact=True).click()
    await expect(chat.replies).to_contain_text("Harbour desk")
    await chat.page.get_by_role("button", name="Open the edition of").click()
    await expect(chat.page).to_have_url(re.compile("/thread/"))
    await expect(chat.replies).to_have_count(2)
    await chat.page.reload()
    await expect(chat.replies).to_contain_text(["Harbour desk", "First run"])
    await chat.claims.last.click()
    await expect(chat.panel).to_contain_text("The text as it was read")
    assert b"Harbour desk" in (await chat.download("Markdown"))[1]
    desk.reset()
    await expect(await chat.ask(new_question())).to_contain_text(LENGTH)
    assert (
        "Harbour desk" in desk.model.prompt(0)
        and "1,280" in desk.model.requests[0]["messages"][-1]["content"]
    )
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
    person = by_oauth(desk, email="editor")
    assert person.chat_names() == []
    async with person.tab() as tab:
        assert LENGTH in await tab.ask(new_question())


@pytest.mark.parametrize(
    ("profile", "status"),
    [
        ({"email": "Desk@harbour.example"}, 200),
        ({"email": "name", "emails": [{"email": "desk@harbour.example", "verified": True}]}, 200),
        ({"email": "name", "emails": [{"email": "desk@harbour.example", "verified": False}]}, 401),
        ({"email": "desk@harbour.example", "email_verified": False}, 401),
        ({"email": "desk@not-harbour.example"}, 401),
        ({"email": "desk@harbour.example@other.example"}, 401),
        ({"email": "stranger"}, 401),
    ],
)
async def test_oauth_lets_in_only_the_listed_accounts_and_confirmed_domains(desk, profile, status):
    assert by_oauth(desk, **profile).list_chats().status_code == status


async def test_logging_out_ends_the_cookie_and_its_other_tabs_but_not_another_login(desk, visit):
    person, elsewhere = by_oauth(desk, email="editor"), by_oauth(desk, email="editor")
    async with person.tab() as tab:
        await tab.ask(new_question())
        kept = dict(person.cookies)
        person.call("POST", "/logout")
        desk.reset()
        with suppress(BadNamespaceError):
            await tab.send(new_question())
        await tab.next("reload")
    person.cookies = kept
    assert person.list_chats().status_code == person.call("GET", tab.downloads[0]).status_code == 401
    assert (elsewhere.call("GET", tab.downloads[0]).status_code, desk.model.requests) == (200, [])

    idle = await in_browser(desk, visit, EDITOR)
    await idle.page.evaluate("fetch('/logout', {method: 'POST'})")
    await expect(idle.page.locator("#password")).to_be_visible()


async def test_login_outlives_a_restart_but_not_its_password_or_logging_out(desk, visit):
    open_tab, left = await in_browser(desk, visit, INTERN), by_oauth(desk, email="editor")
    kept = dict(left.cookies)
    left.call("POST", "/logout")
    left.cookies = kept
    editor, intern, question = logged_in(desk, EDITOR), logged_in(desk, INTERN), new_question()
    async with editor.tab() as tab:
        await tab.ask(question)
    desk.app.env["GROUNDWIRE_LOGINS"] = f"{':'.join(EDITOR)},intern:changed"
    await asyncio.to_thread(desk.app.restart)
    await expect(open_tab.page.locator("#password")).to_be_visible()
    assert left.list_chats().status_code == 401
    assert editor.chat_names()[0] == question
    async with editor.tab(tab.thread_id) as reopened:
        await reopened.next("resume_thread")
        assert LENGTH in words_in(reopened.view["blocks"])
    assert intern.list_chats().status_code == 401
    intern.headers["Authorization"] = f"Bearer {intern.cookies.pop('access_token')}"
    assert intern.list_chats().status_code == 401
