"""A request's language and region, and each engine's own name for them."""

import re

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}))?", re.IGNORECASE)
# Where most readers of a language live, for a tag that names no region.
_REGIONS = {
    **dict.fromkeys(["hi", "bn", "ta", "te", "mr", "gu", "kn", "ml", "pa", "or"], "IN"),
    **{"en": "US", "ja": "JP", "ko": "KR", "zh": "CN", "pt": "BR", "ar": "EG", "uk": "UA", "sv": "SE"},
    **{"da": "DK", "cs": "CZ", "el": "GR", "he": "IL", "vi": "VN", "ur": "PK", "fa": "IR", "ne": "NP"},
    **{"sw": "KE", "nb": "NO", "et": "EE", "sl": "SI", "ms": "MY", "ca": "ES", "sr": "RS"},
}
# DuckDuckGo has a fixed list, in which some countries and languages go by names of its own.
_DUCKDUCKGO = """ar-es at-de au-en be-fr be-nl bg-bg br-pt ca-en ca-fr ch-de ch-fr cl-es cn-zh co-es cz-cs
    de-de dk-da ee-et es-ca es-es fi-fi fr-fr gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en in-en it-it jp-jp
    kr-kr lt-lt lv-lv mx-es my-en nl-nl no-no nz-en pe-es ph-en pk-en pl-pl pt-pt ro-ro ru-ru se-sv sg-en
    sk-sk sl-sl th-en tr-tr tw-tzh ua-uk uk-en us-en us-es vn-en xa-ar za-en""".split()  # noqa: SIM905
_DUCKDUCKGO_COUNTRIES = {"GB": "uk", "SI": "sl", "SA": "xa", "EG": "xa", "AE": "xa"}
_NO_REGION = "wt-wt"
# The `hl` of Google News, and the language in its `ceid`, where they are not the language's own tag.
_GOOGLE = {
    ("pt", "BR"): ("pt-BR", "pt-419"),
    ("pt", "PT"): ("pt-PT", "pt-150"),
    ("zh", "CN"): ("zh-CN", "zh-Hans"),
    ("zh", "TW"): ("zh-TW", "zh-Hant"),
    ("zh", "HK"): ("zh-HK", "zh-Hant"),
    ("fr", "CA"): ("fr-CA", "fr"),
    ("nb", "NO"): ("no", "no"),
}


def locale_of(language: str | None, text: str) -> tuple[str, str]:
    tag = _TAG.fullmatch((language or "").strip())
    if tag is None:
        return ("hi", "IN") if re.search("[\u0900-\u097f]", text) else ("en", "US")
    code, is_traditional = tag[1].lower(), (tag[2] or "").lower() == "hant"
    region = (tag[3] or ("TW" if is_traditional else _REGIONS.get(code, code[:2]))).upper()
    return code, "GB" if region == "UK" else region


def duckduckgo_region(language: str, region: str) -> str:
    country = _DUCKDUCKGO_COUNTRIES.get(region, region.lower())
    known = [code for code in _DUCKDUCKGO if code.startswith(f"{country}-")]
    return f"{country}-{language}" if f"{country}-{language}" in known else next(iter(known), _NO_REGION)


def google_edition(language: str, region: str) -> dict[str, str]:
    if language == "es" and region != "ES":
        interface = edition = "es-419"
    else:
        usual = (f"en-{region}" if language == "en" else language, language)
        interface, edition = _GOOGLE.get((language, region), usual)
    return {"hl": interface, "gl": region, "ceid": f"{region}:{edition}"}
