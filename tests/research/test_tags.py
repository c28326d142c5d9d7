import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.research.finish.tags import read_tags


@pytest.mark.parametrize(
    "written",
    [
        "SIMPLE_ANSWER\nParis.",
        "**SIMPLE_ANSWER**\n\nParis.",
        "**SIMPLE_ANSWER:** Paris.",
        "[simple_answer] Paris.",
        "# SIMPLE ANSWER\nParis.",
        "Simple answer: Paris.",
        "`SIMPLE\\_ANSWER` - Paris.",
        "Category: SIMPLE_ANSWER\nParis.",
        "Paris. [SIMPLE_ANSWER]",
    ],
)
def test_category_is_read_however_it_is_dressed(written):
    tagged = read_tags(written)
    assert (tagged.text, tagged.category, tagged.not_found) == ("Paris.", "simple", False)


@pytest.mark.parametrize(
    "written", ["NOT_FOUND", "NOT FOUND. Sorry", "SIMPLE_ANSWER NOT_FOUND", "Well.\n*NOT_FOUND*: no"]
)
def test_not_found_is_read(written):
    assert read_tags(written).not_found


@pytest.mark.parametrize(
    "prose", ["Not found in nature, it is made in reactors.", "The code NOT_FOUND is 5.", "- A list"]
)
def test_prose_is_left_alone(prose):
    assert (read_tags(prose).text, read_tags(prose).not_found) == (prose, False)


def test_not_found_after_cited_findings_does_not_discard_them():
    assert not read_tags("It is 5 m (https://a.example).\n\nNOT_FOUND: its width.").not_found


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="abc \n.*[]"), st.sampled_from(["SIMPLE_ANSWER", "COMPLEX_REPORT", "NOT_FOUND"]))
def test_opening_tag_never_survives(text, tag):
    assert tag not in read_tags(f"{tag}\n{text}").text
