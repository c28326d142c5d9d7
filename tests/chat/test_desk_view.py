from datetime import UTC, datetime

from agent.frontends.chat.desk_view import desk_view
from agent.schema.result import Claim, Result
from tests.chat.desk import words_in

WRITTEN = "It opened in 1949 ([log](https://example.org/log)).[^1]"


def test_footnote_marks_are_raised_and_a_suggestion_differs_only_where_it_corrects():
    suggestion = WRITTEN.replace("1949", "1994")
    claim = Claim(
        id="1", text="It opened in 1949.", end=len(WRITTEN), verdict="contradicted", suggestion=suggestion
    )
    texts = {"report": f"{WRITTEN}\n\n[^1]: Ask the archive for `[^1]`."}
    about = {"id": "a", "mode": "check", "question": "", "provider": "none", "status": "answered"}
    view = desk_view(Result(**about, texts=texts, claims=[claim], created_at=datetime.now(UTC)))
    assert words_in(view["blocks"]) == "It opened in 1949.¹¹ Ask the archive for [^1]."
    [shown] = view["claims"]
    assert shown["suggestion"] == shown["replaces"].replace("1949", "1994") == "It opened in 1994 (log).¹"
