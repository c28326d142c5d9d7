"""Languages as people name them, and as search engines do."""

import regex

_NAMES = {
    "ar": "Arabic", "bn": "Bengali", "de": "German", "en": "English", "es": "Spanish", "fa": "Persian",
    "fr": "French", "gu": "Gujarati", "he": "Hebrew", "hi": "Hindi", "id": "Indonesian", "it": "Italian",
    "ja": "Japanese", "kn": "Kannada", "ko": "Korean", "ml": "Malayalam", "mr": "Marathi", "ne": "Nepali",
    "nl": "Dutch", "or": "Odia", "pa": "Punjabi", "pl": "Polish", "pt": "Portuguese", "ru": "Russian",
    "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tr": "Turkish",
    "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_TAGS = {name.lower(): tag for tag, name in _NAMES.items()} | {"हिंदी": "hi", "हिन्दी": "hi"}
_TAG = regex.compile(r"([a-z]{2})(?:[-_]([a-z]{2}))?")
_SCRIPTS = {
    "Devanagari": "hi", "Bengali": "bn", "Tamil": "ta", "Telugu": "te", "Gujarati": "gu", "Kannada": "kn",
    "Malayalam": "ml", "Gurmukhi": "pa", "Hiragana": "ja", "Hangul": "ko", "Thai": "th", "Hebrew": "he",
}  # fmt: skip


def language_tag(language: str) -> str | None:
    typed = language.lower()
    if tag := _TAG.fullmatch(typed):
        return f"{tag[1]}-{tag[2].upper()}" if tag[2] else tag[1]
    return _TAGS.get(typed)


def language_name(language: str) -> str:
    return _NAMES.get((language_tag(language) or "")[:2], language)


def tag_by_script(text: str) -> str | None:
    """The likeliest language, for scripts that give it away."""
    if text.isascii():
        return None
    return next((tag for script, tag in _SCRIPTS.items() if regex.search(rf"\p{{{script}}}", text)), None)
