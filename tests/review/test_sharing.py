import httpx

from tests.review.test_decisions import LIGHTHOUSE, OPENED, WRONG
from tests.servers.app import OTHER_API_KEY


def test_a_link_shows_a_snapshot_without_the_owners_words_until_it_is_revoked(desk, app):
    def visit(url):
        return httpx.get(url, trust_env=False)

    run = desk(text=f"{OPENED} {WRONG} {LIGHTHOUSE} It has <script>two</script> towers.")
    share, other = f"{run.path}/share", {"X-API-Key": OTHER_API_KEY}
    before = app.http.get(share).json()
    assert (before["url"], "your whole draft" in before["notice"]) == (None, True)
    run.decide(run.claim("1,820")["id"], "accept")
    run.decide(run.claim("Hollin")["id"], "dismiss", note="My cousin told me")
    url = app.http.post(share).json()["url"]
    assert [
        app.http.request(method, share, headers=other).status_code for method in ("GET", "POST", "DELETE")
    ] == [404] * 3

    page = visit(url)
    assert all(each in page.text for each in ("1,280 metres long", "Evidence", "Dismissed by the editor."))
    assert not any(
        each in page.text for each in ("cousin", "1,820", "Secret brief", "<script", "$0.", run.result["id"])
    )
    assert (page.headers["Referrer-Policy"], page.headers["Cache-Control"]) == ("no-referrer", "no-store")
    assert "noindex" in page.headers["X-Robots-Tag"]
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    token = url.rpartition("/")[2]
    assert (len(token), token in app.log) == (32, False)
    assert [visit(wrong).status_code for wrong in (url[:-1], f"{url}%00", url.removesuffix(token))] == [
        404
    ] * 3

    run.decide(run.claim("Hollin")["id"], "undo")
    assert visit(url).text == page.text
    assert app.http.post(share).json()["url"] == url
    assert "Dismissed" not in visit(url).text

    assert (app.http.delete(share).status_code, visit(url).status_code) == (204, 404)
    new = app.http.post(share).json()["url"]
    assert (visit(url).status_code, visit(new).status_code) == (404, 200)
    app.http.delete(run.path)
    assert visit(new).status_code == 404
