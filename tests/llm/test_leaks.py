import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.llm.leaks import split_leaked_calls
from agent.llm.messages import ToolCall
from agent.research.tool_calls.naming import tidy_calls

JSON = '{"name":"N","arguments":{"K":"V"}}'
FORMS = [
    '<｜DSML｜tool_calls><｜DSML｜invoke name="N">'
    '<｜DSML｜parameter name="K" string="true">V</｜DSML｜parameter>'
    "</｜DSML｜invoke></｜DSML｜tool_calls>",
    '<｜｜DSML｜｜ calls>\n<｜｜DSML｜｜ invoke name="N">\n'
    '<｜｜DSML｜｜ parameter name="K" string="true">\nV\n'
    "</｜｜DSML｜｜ parameter></｜｜DSML｜｜ invoke></｜｜DSML｜｜ calls>",
    '<| DSML | invoke name="N"><| DSML | parameter name="K" string="true">V',
    '<|DSML|invoke name="N"><|DSML|parameter name="K" string="false">"V"</|DSML|parameter>',
    "<tool_call>N\n<arg_key>K</arg_key>\n<arg_value>V</arg_value></tool_call>",
    "<tool_call>N<arg_key>K</arg_key><arg_value>V",
    f"<tool_call>\n{JSON}\n</tool_call>",
    f"<tool_call>[{JSON}]",
    f"<tool_call>{JSON[:-2]}",
    "<tool_call>\n<function=N>\n<parameter=K>\nV\n</parameter>\n</function>\n</tool_call>",
    f"<|python_tag|>{JSON.replace('arguments', 'parameters')}",
    JSON,
    f"```json\n{JSON}\n```",
    '<function=N>{"K":"V"}</function>',
    '[TOOL_CALLS]N[ARGS]{"K":"V"}',
    f"[TOOL_CALLS][{JSON}]",
]


def meant(*made):
    return [(call.name, call.arguments) for call in tidy_calls(made, turn=1)]


@pytest.mark.parametrize("form", FORMS)
def test_leaked_call_is_recovered_and_its_markup_dropped(form):
    prose, found = split_leaked_calls(f"Let me look.\n{form}")
    assert (prose, [(call.name, call.arguments) for call in found]) == ("Let me look.", [("N", {"K": "V"})])


def test_several_calls_keep_their_order():
    _, found = split_leaked_calls(f"<|python_tag|>{JSON}; {JSON.replace('V', 'W')}")
    assert [call.arguments["K"] for call in found] == ["V", "W"]


@pytest.mark.parametrize("text", ['Use {"name": "x"} as the key, if a < b.', "Send <b>tools</b> [here](x)."])
def test_prose_is_not_mistaken_for_a_call(text):
    assert split_leaked_calls(text) == (text, [])


def test_thoughts_are_dropped():
    assert split_leaked_calls("<think>perhaps 7</think>\nIt is 8.") == ("It is 8.", [])


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("google_search", {"q": "a"}, [("web_search", {"query": "a"})]),
        ("search_news", {"keywords": "a", "limit": 5}, [("news_search", {"query": "a"})]),
        ("browser.open", {"why": "b", "link": "http://a"}, [("fetch_page", {"url": "http://a"})]),
        ("calculator", {"expr": "1+1"}, [("calculate", {"expression": "1+1"})]),
        (
            "web_search",
            {"queries": ["a", "b"]},
            [("web_search", {"query": "a"}), ("web_search", {"query": "b"})],
        ),
        ("fetch_page", {"url": "<http://a>", "focus": "<nil>"}, [("fetch_page", {"url": "http://a"})]),
        ("rm", {"path": "/"}, [("unknown_tool", {})]),
    ],
)
def test_invented_names_are_mapped(name, arguments, expected):
    assert meant(ToolCall(name=name, arguments=arguments)) == expected


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([form for form in FORMS if form[0] == "<"]), st.integers(12, 200), st.text(max_size=20)
)
def test_markup_cut_anywhere_is_never_shown(form, length, noise):
    prose, found = split_leaked_calls(f"Looking. {form[:length]} {noise}")
    assert prose == "Looking."
    assert found


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet=st.characters(codec="utf-8", exclude_characters="<[")))
def test_any_argument_survives_the_json_form(value):
    _, [call] = split_leaked_calls(
        f"<tool_call>{json.dumps({'name': 'N', 'arguments': {'K': value}})}</tool_call>"
    )
    assert call.arguments == {"K": value}
