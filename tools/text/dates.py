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
# Search engines give an age in the reader's language. These are the beginnings of the words, by their hours.
_UNITS = {
    0: "sec|seg|sek|min|मिनट|सेकंड|分|秒|분|мин",
    1: "hour|hr|hora|heure|stunde|or[ae]\\b|uur|घंट|時間|小时|小時|시간|час",
    24: "day|día|dia|jour|tag|giorn|dag|दिन|日|天|일|дн|день",
    7 * 24: "week|wk|semana|semaine|woche|settiman|weken|सप्ताह|हफ़्त|हफ्त|週|周|주|нед",
    30 * 24: "mon|mo\\b|mes|mês|mois|maand|महीन|माह|[かヶ]月|[个個]月|개월|мес",
    365 * 24: "year|yr|año|ano|ans?\\b|jahr|ann[oi]|jaar|वर्ष|साल|年|년|год|лет",
}
_AGE = re.compile(rf"(?<![\d.])(\d{{1,3}}) ?(?:{'|'.join(f'({unit})' for unit in _UNITS.values())})", re.I)
_AGO = re.compile(r"\b(?:ago|hace|há|il y a|vor|fa|geleden|назад)\b|पहले|前|전", re.IGNORECASE)
_IN_URL = re.compile(r"/(\d{4})[/-](\d\d?|[a-z]{3})[/-](\d\d?)(?=[/-]|$)")


def today() -> date:
    return datetime.now(UTC).date()


def parse_date(text: str) -> date | None:
    """The date in a short label. One in the future, or a placeholder such as 1970-01-01, is no date."""
    text = text.strip()[:100]
    if _AGO.search(text) and (age := _AGE.search(text)):
        unit = next(hours for hours, word in zip(_UNITS, age.groups()[1:], strict=True) if word)
        return (datetime.now(UTC) - timedelta(hours=int(age[1]) * unit)).date()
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
