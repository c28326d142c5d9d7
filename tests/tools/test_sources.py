import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.cache import Cache
from tools.search.quality import Domains, allows
from tools.text.reprints import is_reprint
from tools.types import SourceFilter
from tools.urls import canonical, site


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://port.example/a", "HTTP://WWW.Port.Example:80/a/?utm_source=x#top"),
        ("https://port.example/?a=1&b=2", "https://port.example/index.html?b=2&a=1"),
        (
            "https://en.wikipedia.org/wiki/Zürich_(city)",
            "https://en.m.wikipedia.org/wiki/Z%C3%BCrich_%28city%29",
        ),
        ("https://bücher.example", "https://xn--bcher-kva.example/"),
        ("doc://my notes.pdf", "doc://my%20notes.pdf#page=2"),
    ],
)
def test_spellings_of_one_address_compare_equal(one, other):
    assert canonical(one) == canonical(other)


def test_different_pages_stay_different():
    paths = [
        "/report-2025",
        "/report-2026",
        "/Report-2025",
        "/?id=1",
        "/?id=2",
        "/a/b",
        "/a%2Fb",
        ":8080/a/b",
    ]
    assert len({canonical(f"https://port.example{path}") for path in paths}) == len(paths)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://news.bbc.co.uk/a", "bbc.co.uk"),
        ("https://ships.github.io", "ships.github.io"),
        ("http://127.0.0.1:8000/a", "127.0.0.1:8000"),
        ("http://localhost:8000", "localhost:8000"),
    ],
)
def test_a_site_is_its_registrable_domain(url, expected):
    assert site(url) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(["", "http://", "https://a.example/", "doc://"]),
    st.text("a.:/[]%@?=#9ü℀\ud800 ", max_size=12),
)
def test_no_address_makes_a_comparison_raise(start, rest):
    url = start + rest
    assert isinstance(canonical(url) + site(url), str)
    assert allows(SourceFilter(exclude_domains=(rest,)), "https://port.test/")


@pytest.mark.parametrize(
    ("entry", "url", "covered"),
    [
        ("port.example", "https://news.port.example/a", True),
        (" HTTPS://www.Port.example/ ", "http://port.example./a", True),
        ("*.gov", "https://noaa.gov/", True),
        ("port.example/news", "https://port.example/news/1", True),
        ("port.example/news", "https://port.example/newsletter", False),
        ("port.example", "https://airport.example/", False),
        ("port.example", "https://port.example.other.test/port.example", False),
    ],
)
def test_a_domain_entry_covers_its_subdomains_and_nothing_else(entry, url, covered):
    assert allows(SourceFilter(include_domains=(entry,)), url) is covered
    assert allows(SourceFilter(exclude_domains=(entry,)), url) is not covered


def test_the_operators_file_extends_and_overrides_the_kinds(tmp_path):
    (file := tmp_path / "domains.toml").write_text(
        'Official = ["Port.example"]\nunknown = ["bbc.com"]', "utf-8-sig"
    )
    hosts = ["www.port.example", "bbc.com", "nih.gov", "pubmed.ncbi.nlm.nih.gov", "gov.example"]
    kinds = [Domains(file).kind_of(f"https://{host}/") for host in hosts]
    assert kinds == ["official", "unknown", "official", "academic", "unknown"]
    file.write_text('trusted = ["port.example"]')
    with pytest.raises(ValueError, match="one of: official"):
        Domains(file)


def test_copies_and_excerpts_are_reprints_but_a_shared_quotation_is_not():
    story = [f"word{number}" for number in range(600)]
    edited = ["changed" if number % 25 == 0 else word.upper() for number, word in enumerate(story)]
    other = [f"other{number}" for number in range(300)]
    whole = " ".join(story)
    assert is_reprint(whole, " ".join(other[:40] + edited))
    assert is_reprint(" ".join(story[200:230]), whole)
    assert not is_reprint(whole, " ".join(other + story[:40]))
    assert not is_reprint(whole, " ".join(story[:5]))
    assert not is_reprint("", "")


def test_the_cache_drops_the_least_used_and_the_expired():
    cache = Cache(max_bytes=25_000)
    cache.put("a", 1, 10_000)
    cache.put("b", 2, 10_000)
    cache.get("a")
    cache.put("c", 3, 10_000)
    cache.put("too large", 4, 30_000)
    cache.put("brief", 5, 1, seconds=0.001)
    time.sleep(0.005)
    assert [cache.get(key) for key in ("a", "b", "c", "too large", "brief")] == [1, None, 3, None, None]
