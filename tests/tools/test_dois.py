import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.scholar.dois import doi_in_url, doi_of, doi_url, mentions
from tools.scholar.references import names_another_title, references
from tools.types import Paper

DOI = "10.5555/s0140-6736(97)11096-0"
PAPER = Paper(
    title="Seaweed extract and blood pressure in older adults: a randomised trial",
    authors=("Lindqvist, Ada", "Ferreira, Tomas"),
    venue="Proceedings of the National Academy of Coastal Sciences",
)
OTHER = "Tidal mixing in the southern fjords"


@pytest.mark.parametrize(
    "text",
    [
        "doi:DOI.",
        "(DOI: DOI), and",
        "[a trial](https://doi.org/DOI).",
        "<http://dx.doi.org/DOI?via=ihub>",
        "**DOI**\r\n",
        "“DOI”",
        "देखें DOI।",
        "https://doi.org/10.5555%2FS0140-6736%2897%2911096-0",
        "10.5555/S0140–6736(97)11096–0",
    ],
)
def test_a_doi_is_found_however_it_is_written(text):
    assert [mention.doi for mention in mentions(text.replace("DOI", DOI).replace(f"({DOI}:", "(DOI:"))] == [
        DOI
    ]


@pytest.mark.parametrize("text", ["from 110.2500/kg", "10.5/6", "https://pub.example/doi/10.5555/abc/full"])
def test_what_may_not_be_a_whole_doi_is_no_mention(text):
    assert not list(mentions(text))


@pytest.mark.parametrize(
    ("url", "doi"),
    [
        ("https://pub.example/doi/10.5555/abc.12/full", "10.5555/abc.12"),
        ("https://pub.example/content/pdf/10.5555/abc.pdf", "10.5555/abc"),
        ("https://pub.example/content/10.5555/2020.01.02.3v2.full.pdf", "10.5555/2020.01.02.3"),
        ("https://pub.example/article?id=10.5555/abc.1&type=print", "10.5555/abc.1"),
        ("https://doi.org/10.5555/rs.3.rs-1/v1", "10.5555/rs.3.rs-1/v1"),
        ("https://arxiv.org/pdf/2101.00001v3", "10.48550/arxiv.2101.00001"),
        ("https://pub.example/2020/10/story", None),
        ("doc://10.5555/abc", None),
    ],
)
def test_an_address_gives_its_doi(url, doi):
    assert doi_in_url(url) == doi


@pytest.mark.parametrize(
    "style",
    [
        "Lindqvist, A., & Ferreira, T. (2019). TITLE. *Coastal Sciences*, 4(2), 1–9. https://doi.org/DOI",
        "3. Lindqvist A, Ferreira T. TITLE. Proc Natl Acad Coast Sci. 2019;4:1-9. doi:DOI",
        "[3] A. Lindqvist and T. Ferreira, “TITLE,” Coastal Sci., vol. 4, 2019, doi: DOI.",
        '- Lindqvist, Ada, and Tomas Ferreira. 2019. "TITLE." Coastal Sciences 4: 1. DOI',
        "Lindqvist, A. (2019). TITLE.\n  Coastal Sciences, 4.\n  doi:DOI",
        "## References\n\nCoastal Board (2019). TITLE. DOI",
    ],
)
def test_a_reference_under_another_title_is_told_from_a_right_one(style):
    titles = {
        PAPER.title: False,
        PAPER.title.upper(): False,
        PAPER.title.partition(":")[0]: False,
        OTHER: True,
    }
    for title, is_wrong in titles.items():
        (reference,) = references(f"Some text.\n\n{style}\n".replace("TITLE", title).replace("DOI", DOI))
        assert names_another_title(reference, PAPER) == is_wrong, title


@pytest.mark.parametrize(
    "text",
    [
        "In 2019 a large study found that pills made of kelp help pensioners (doi:DOI).",
        "Lindqvist et al. (2019) found that pills made of kelp help pensioners (doi:DOI).",
        "However, I think that pills made of kelp helped pensioners in 2019 (doi:DOI).",
        "1. Lindqvist, A.; Ferreira, T. Proc. Natl. Acad. Coast. Sci. 2019, 4, 1-9. DOI",
        "Lindqvist A, Ferreira T, et al. Proc Nat Acad Coast Sci 4, 1 (2019). Accessed on first May. DOI",
    ],
)
def test_a_citation_that_gives_no_title_is_not_accused(text):
    (reference,) = references(text.replace("DOI", DOI))
    assert not names_another_title(reference, PAPER)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*"()[]<>%/.,;?# \nAé", "10.5555/", "doi.org/", "A. Ab", " 2019"])).map("".join)
)
def test_any_text_gives_dois_that_stay_inside_one_address(text):
    for reference in references(text):
        names_another_title(reference, PAPER)
        url = doi_url(reference.doi)
        assert doi_of(reference.doi) and not set("?# \n") & set(url) and "/../" not in url
