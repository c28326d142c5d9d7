import pytest

NEWS = """The Harwick Port Authority suspended dredging on Tuesday after dead herring washed ashore.

"We will not restart until the water is safe," said Maria Okafor, the authority's chief executive.

Fishers blamed Delmar Marine. "They knew the silt was toxic. They dug anyway," said Tom Lindqvist, a skipper.

Delmar Marine denied wrongdoing. Its spokesperson, Priya Nair, said the deaths may have been caused by algae.

Prosecutors allege that Delmar Marine falsified 14 sediment reports.

The law allows a fine of up to $5 million.

The authority plans to hire 30 inspectors. At least 200 boats are idle.

The cooperative expects a fall of 8% in catches in 2026."""
FIRMS = """Acme makes pumps in Leeds.

Globex makes valves in Hull. Globex opened its factory on 9 June 2004. It began trading on 1 July 2004."""


@pytest.mark.parametrize(
    ("claim", "verdict", "reason"),
    [
        ('"They knew the silt was toxic," said Maria Okafor.', "contradicted", "to Tom Lindqvist"),
        (
            'Lindqvist promised, "We will not restart until the water is safe."',
            "contradicted",
            "Maria Okafor",
        ),
        (
            'The Harwick Port Authority said it "will not restart until the water is safe".',
            "weak",
            "Harwick Port Authority",
        ),
        ("Tom Lindqvist said the deaths may have been caused by algae.", "weak", "for Tom Lindqvist"),
        ("Priya Nair is the authority's chief executive.", "weak", "for Priya Nair"),
        ("Delmar Marine falsified 14 sediment reports.", "weak", "without “allege”"),
        ("The deaths were caused by algae.", "weak", "without “may”"),
        ("The authority hired 30 inspectors.", "weak", "without “plans to”"),
        ("Catches fell 8% in 2026.", "weak", "without “expects”"),
        ("The law sets a fine of $5 million.", "weak", "without “up to”"),
        ("Delmar Marine admitted wrongdoing.", "contradicted", "denied"),
        ("Fewer than 200 boats are idle.", "contradicted", "over 200, not under 200"),
    ],
)
def test_changed_speaker_or_certainty_is_not_supported(rule_on, claim, verdict, reason):
    found = rule_on(claim, NEWS)
    assert found.verdict == verdict
    assert reason in found.reason


@pytest.mark.parametrize(
    "claim",
    [
        'Lindqvist said that "they knew the silt was toxic".',
        'Okafor promised, "We will not restart until the water is safe."',
        "Maria Okafor is the authority's chief executive.",
        "Prosecutors say Delmar Marine falsified 14 sediment reports.",
        "Delmar Marine allegedly falsified 14 sediment reports.",
        "The authority intends to hire 30 inspectors.",
        "The law allows a maximum fine of $5 million.",
    ],
)
def test_reworded_claim_that_keeps_speaker_and_certainty_is_supported(rule_on, claim):
    assert rule_on(claim, NEWS).verdict == "supported"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Globex began trading on 1 July 2004.", "supported"),
        ("On 9 June 2004, Globex opened its factory.", "supported"),
        ("Acme began trading on 1 July 2004.", "weak"),
        ("On 9 June 2004, Acme opened its factory.", "weak"),
    ],
)
def test_date_belongs_to_the_name_it_is_given_for(rule_on, claim, verdict):
    assert rule_on(claim, FIRMS).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Acme was founded on 4 May 1998.", "unsupported"),
        ("Acme's main rival was founded on 4 May 1998.", "weak"),
        ("Acme's rival, Globex, was founded on 4 May 1998.", "supported"),
    ],
)
def test_one_page_does_not_lend_its_date_to_anothers_name(check, page, claim, verdict):
    acme = page("a", "Acme is a pump maker in Leeds. Its main rival is Globex.")
    globex = page("b", "Globex (founded 4 May 1998) is a valve maker.")
    assert [each.verdict for each in check(claim, acme, globex).claims] == [verdict]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ('Osei said, "We are not out of the woods yet."', "supported"),
        ('Elena Marsh said, "We are not out of the woods yet."', "weak"),
        ('Osei said "we are ... out of the woods".', "weak"),
    ],
)
def test_quotation_keeps_its_pronouns_speaker_and_its_negation(rule_on, claim, verdict):
    source = 'Elena Marsh was hopeful.\n\nKarl Osei was careful. "We are not out of the woods yet," he said.'
    assert rule_on(claim, source).verdict == verdict
