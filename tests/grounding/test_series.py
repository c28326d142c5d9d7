from random import Random

import pytest

GROWTH = "Norvia's economy grew 2.4% in 2025, after 1.1% in 2024."
TURNOUT = "Turnout was 61% in Leeds, 55% in Hull and 48% in York."
PRICES = "Prices rose 3% in March, 2% in April and 5% in May."
SALES = "Acme sold 5,000 cars and 3,000 vans in Asia last year."
CRASH = "The crash left 12 dead and 40 injured."
FILM = "The film grossed $120 million in the United States and $300 million worldwide."
MUSEUM = "The museum opens on 4 May 2026 for members and on 11 May 2026 for the public."
POWER = "Wind supplied 54% of the country's electricity, solar 11% and coal 6%."
PAY = "Men earned $52,000 on average while women earned $44,000."
CLINICS = "The city had 310 clinics in 2024. In 2025 it had 290."
FUNDING = "Acme raised $20 million, bringing its total funding to $55 million."
TRADE = "Exports rose 4% while imports fell 2%."
CASES = "Cases rose to 1,830 this week from 1,410 last week, and deaths to 22 from 15."
INCOME = "Net income was $3.1 billion, or $1.42 a share, compared with $2.6 billion, or $1.18 a share."
TAX = "Small firms pay a rate of 19%, whereas large firms pay 25%."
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
        (POWER, "Solar supplied 11% of the country's electricity.", "supported"),
        (POWER, "Wind supplied 54% of the electricity, ahead of solar.", "supported"),
        (POWER, "Solar supplied 54% of the country's electricity.", "contradicted"),
        (PAY, "Women earned $44,000 on average.", "supported"),
        (PAY, "Women earned $52,000 on average.", "contradicted"),
        (CLINICS, "The city had 290 clinics in 2025.", "supported"),
        (CLINICS, "The city had 310 clinics in 2025.", "contradicted"),
        (FUNDING, "Acme's total funding is $55 million.", "supported"),
        (TRADE, "Imports fell.", "supported"),
        (TRADE, "Imports rose.", "contradicted"),
        (CASES, "There were 1,410 cases last week.", "supported"),
        (CASES, "Deaths rose to 22 this week.", "supported"),
        (CASES, "Deaths rose to 1,830.", "contradicted"),
        (INCOME, "Net income rose to $3.1 billion from $2.6 billion.", "supported"),
        (TAX, "Small firms pay 19%.", "supported"),
        (TAX, "Large firms pay a rate of 25%.", "supported"),
        (TAX, "Large firms pay a rate of 19%.", "contradicted"),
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


def test_taking_next_to_nothing_from_a_figure_does_not_derive_it(rule_on):
    assert rule_on("Net income rose to $2.6 billion.", INCOME).verdict == "contradicted"
