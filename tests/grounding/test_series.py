from random import Random

import pytest

GROWTH = "Norvia's economy grew 2.4% in 2025, after 1.1% in 2024."
TURNOUT = "Turnout was 61% in Leeds, 55% in Hull and 48% in York."
PRICES = "Prices rose 3% in March, 2% in April and 5% in May."
SALES = "Acme sold 5,000 cars and 3,000 vans in Asia last year."
CRASH = "The crash left 12 dead and 40 injured."
FILM = "The film grossed $120 million in the United States and $300 million worldwide."
MUSEUM = "The museum opens on 4 May 2026 for members and on 11 May 2026 for the public."
TRIAL = "The trial began on 3 March 2025 and ended on 19 September 2025."


@pytest.mark.parametrize(
    ("source", "claim", "verdict"),
    [
        (GROWTH, "Norvia's economy grew 1.1% in 2024.", "supported"),
        (GROWTH, "Norvia's economy grew 1.1% in 2025.", "contradicted"),
        (GROWTH, "Norvia's economy grew 2.4% in 2024.", "contradicted"),
        (TURNOUT, "Turnout was 48% in York and 55% in Hull.", "supported"),
        (TURNOUT, "In York, turnout was 61%.", "contradicted"),
        (PRICES, "Prices rose 5% in May.", "supported"),
        (PRICES, "Prices rose 2% in May.", "contradicted"),
        (SALES, "Acme sold 5,000 sedans in Asia last year.", "supported"),
        (SALES, "Acme sold 3,000 cars and 5,000 vans.", "contradicted"),
        (CRASH, "The crash left 40 injured.", "supported"),
        (CRASH, "The crash left 40 dead.", "contradicted"),
        (FILM, "The film grossed $120 million worldwide.", "contradicted"),
        (FILM, "The film grossed $300 million globally.", "weak"),
        (MUSEUM, "The museum opens on 11 May 2026 for the public.", "supported"),
        (MUSEUM, "The museum opens on 4 May 2026 for the public.", "contradicted"),
        (TRIAL, "The trial began on 3 March 2025.", "supported"),
        (TRIAL, "The trial began on 19 September 2025.", "weak"),
        ("Acme won the award in 2015 and again in 2019.", "Acme won the award in 2019.", "supported"),
    ],
)
def test_values_in_one_sentence_are_told_apart(rule_on, source, claim, verdict):
    assert rule_on(claim, source).verdict == verdict


@pytest.mark.parametrize("seed", range(20))
def test_each_item_of_a_list_passes_with_its_own_label_and_no_other(rule_on, seed):
    random = Random(seed)
    count = random.randint(2, 4)
    amount = random.choice(["{}%", "${} million", "{} tonnes"])
    values = [amount.format(each) for each in random.sample(range(11, 99), count)]
    labels = random.sample(
        random.choice(
            [
                ["in Leeds", "in Hull", "in York", "in Bath"],
                ["in 2021", "in 2022", "in 2023", "in 2024"],
                ["for wheat", "for barley", "for rice", "for maize"],
            ]
        ),
        count,
    )
    items = [f"{value} {label}" for value, label in zip(values, labels, strict=True)]
    source = f"The harvest shortfall was {', '.join(items[:-1])} and {items[-1]}."
    for value in values:
        for label in labels:
            verdict = rule_on(f"The harvest shortfall was {value} {label}.", source).verdict
            assert verdict == ("supported" if f"{value} {label}" in items else "contradicted"), (
                source,
                value,
                label,
            )
