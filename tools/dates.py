"""Publication dates as pages, addresses and search engines write them."""

import re
from datetime import UTC, date, datetime, timedelta

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
# 01/02/2024 is left out on purpose: it could be either of two days.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        r"^(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:T|$)",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? {_MONTH},? (?P<year>\d{{4}})\b",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})\b",
    )
]
_AGO = re.compile(r"(\d{1,3}) (minute|hour|day|week|month|year)s? ago", re.IGNORECASE)
_HOURS = {"minute": 1 / 60, "hour": 1, "day": 24, "week": 7 * 24, "month": 30 * 24, "year": 365 * 24}
_IN_URL = re.compile(r"/(\d{4})[/-](\d\d?|[a-z]{3})[/-](\d\d?)(?=[/-]|$)")


def today() -> date:
    return datetime.now(UTC).date()


def parse_date(text: str) -> date | None:
    """The date in a short label. One in the future, or a placeholder such as 1970-01-01, is no date."""
    text = text.strip()[:100]
    if ago := _AGO.search(text):
        return (datetime.now(UTC) - timedelta(hours=int(ago[1]) * _HOURS[ago[2].lower()])).date()
    found = next(filter(None, (form.search(text) for form in _FORMS)), None)
    return _date(found["year"], found["month"], found["day"]) if found else None


def date_in_url(url: str) -> date | None:
    found = _IN_URL.search(url.partition("?")[0])
    return _date(*found.groups()) if found else None


def _date(year: str, month: str, day: str) -> date | None:
    try:
        found = date(int(year), int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1, int(day))
    except ValueError:
        return None
    is_real = found.year > 1800 and found != date(1970, 1, 1) and found <= today() + timedelta(days=1)
    return found if is_real else None
