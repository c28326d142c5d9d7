"""The words and signs that figures are written with, folded as `tools.text.words.fold` folds them."""

from typing import Literal, NamedTuple

from tools.text.words import fold, stem

Hedge = Literal["", "about", "over", "under", "nearly"]
# A `period` is a length of time that a word implies, as "fortnight" does.
Form = Literal["digits", "words", "ordinal", "fraction", "year", "decade", "period"]


class Unit(NamedTuple):
    """`size` converts to the other units that measure the same thing."""

    measures: str = ""
    size: float = 1.0
    # Whose dollar, or which half of the day, where the text says.
    variety: str = ""


def _spellings(listed: str) -> list[str]:
    return [fold(spelling).replace("_", " ") for spelling in listed.replace("/", " ").split()]


def _table(values: dict[str, float]) -> dict[str, float]:
    return {spelling: value for listed, value in values.items() for spelling in _spellings(listed)}


def _counted(listed: str, start: int = 0, step: int = 1) -> dict[str, float]:
    return _table({word: start + step * position for position, word in enumerate(listed.split())})


CARDINALS = {
    **_counted(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen"""
    ),
    **_counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_counted(
        """शून्य एक दो तीन चार पांच/पाँच छह/छः सात आठ नौ दस ग्यारह बारह तेरह चौदह पंद्रह/पन्द्रह सोलह सत्रह अठारह
        उन्नीस बीस इक्कीस बाईस तेईस चौबीस पच्चीस छब्बीस सत्ताईस अट्ठाईस उनतीस तीस इकतीस बत्तीस तैंतीस चौंतीस
        पैंतीस छत्तीस सैंतीस अड़तीस उनतालीस चालीस इकतालीस बयालीस तैंतालीस चौवालीस पैंतालीस छियालीस सैंतालीस
        अड़तालीस उनचास पचास इक्यावन बावन तिरपन चौवन पचपन छप्पन सत्तावन अट्ठावन उनसठ साठ इकसठ बासठ तिरसठ
        चौंसठ पैंसठ छियासठ सड़सठ अड़सठ उनहत्तर सत्तर इकहत्तर बहत्तर तिहत्तर चौहत्तर पचहत्तर छिहत्तर सतहत्तर
        अठहत्तर उन्यासी अस्सी इक्यासी बयासी तिरासी चौरासी पचासी छियासी सत्तासी अट्ठासी नवासी नब्बे इक्यानवे
        बानवे तिरानवे चौरानवे पचानवे छियानवे सत्तानवे अट्ठानवे निन्यानवे"""
    ),
    **_table({"डेढ़": 1.5, "ढाई": 2.5}),
}
_GERMAN_UNITS = "ein zwei drei vier fünf sechs sieben acht neun"
_GERMAN_TENS = _counted("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
# These count only in their own language: "once", "elf" and "seize" are English words too.
CARDINALS_OF = {
    "de": CARDINALS
    | _counted(
        f"{_GERMAN_UNITS} zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 1
    )
    | _table({"eine einer einem einen": 1, "anderthalb": 1.5, "hundert": 100})
    | _GERMAN_TENS
    | {
        spelling: value
        for unit, count in _counted(_GERMAN_UNITS, 1).items()
        for spelling, value in (
            *((f"{unit}und{ten}", count + tens) for ten, tens in _GERMAN_TENS.items()),
            (f"{unit}hundert", count * 100),
            (f"{unit}tausend", count * 1000),
        )
    },
    "es": _counted(
        """un/una/uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
        dieciséis diecisiete dieciocho diecinueve veinte veintiún/veintiuno veintidós veintitrés veinticuatro
        veinticinco veintiséis veintisiete veintiocho veintinueve""",
        1,
    )
    | _counted("treinta cuarenta cincuenta sesenta setenta ochenta noventa cien", 30, 10)
    | {
        f"{hundreds}{ending}": value
        for hundreds, value in _counted("dosc tresc cuatroc quin seisc setec ochoc novec", 200, 100).items()
        for ending in ("ientos", "ientas")
    },
    "fr": _counted(
        "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize", 1
    )
    | _counted("vingt/vingts trente quarante cinquante soixante", 20, 10)
    | _table({"cent cents": 100}),
}
# Those whose numbers and months are understood when they are written as words.
LANGUAGES = frozenset(("en", "hi", "zh", *CARDINALS_OF))
# Hindi says "plus a half, three" for 3.5.
ADDED_PARTS = _table({"साढ़े": 0.5, "सवा": 0.25, "पौने": -0.25})
ORDINALS = {
    **_counted(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""",
        1,
    ),
    **_counted("thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 30, 10),
}
FRACTIONS = _table(
    {
        "half halved आधा आधी आधे": 2,
        "third thirds तिहाई": 3,
        "quarter quarters चौथाई": 4,
        "fifth fifths": 5,
        "sixth": 6,
        "tenth tenths": 10,
    }
)
MULTIPLES = _table(
    {
        "twice double doubled doubling twofold दोगुना दोगुनी दोगुने दुगना": 2,
        "thrice triple tripled tripling trebled threefold तिगुना तिगुनी": 3,
        "quadrupled fourfold चौगुना": 4,
        "fivefold": 5,
        "tenfold": 10,
    }
)
SCALES = _table(
    {
        "dozen दर्जन": 12,
        "hundred सौ 百": 100,
        "thousand हज़ार tausend mil mille mila duizend тыс тысяч 千": 1e3,
        "万 萬": 1e4,
        "lakh lakhs lac lacs लाख": 1e5,
        "million millions mn mln मिलियन": 1e6,
        "millón millones millionen mio milhão milhões milione milioni miljoen млн": 1e6,
        "crore crores cr करोड़": 1e7,
        "亿 億": 1e8,
        "billion billions bn bln अरब बिलियन milliard milliards milliarde milliarden": 1e9,
        "mrd md mds mld miliardo miliardi miljard millardo millardos bilhão bilhões млрд": 1e9,
        "खरब": 1e11,
        "trillion trillions tn trn ट्रिलियन billionen billón billones": 1e12,
    }
)
# These are scales only when they touch the digits, or in a sum of money.
SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}
# Only in a sum of money in English, since "mil" is Spanish for a thousand.
MONEY_SCALES = {"mm": 1e6, "mil": 1e6, "bil": 1e9}

_CURRENCIES = {
    "dollar": "$ dollar dollars dólar dólares dollari डॉलर",
    "dollar/US": "us$ usd us_dollars 美_元",
    "dollar/Canada": "c$ ca$ cad canadian_dollars",
    "dollar/Australia": "a$ au$ aud australian_dollars",
    "dollar/New Zealand": "nz$ nzd new_zealand_dollars",
    "dollar/Hong Kong": "hk$ hkd hong_kong_dollars 港_元",
    "dollar/Singapore": "s$ sgd singapore_dollars",
    "euro": "€ eur euro euros यूरो 欧_元",
    "pound": "£ gbp sterling pounds_sterling british_pounds 英_镑",
    "real": "r$ brl reais",
    "rouble": "₽ roubles rubles рублей",
    "won": "₩ krw",
    "franc": "chf francs swiss_francs franken",
    "rupee": "₹ rs inr rupee rupees indian_rupees रुपये रुपए रुपया रुपयों रु",
    "yen or yuan": "¥",
    "yen or yuan/Japan": "jpy yen japanese_yen 円 日_元",
    "yen or yuan/China": "cny rmb yuan chinese_yuan renminbi 元",
}
CURRENCIES = {
    word: Unit(name.partition("/")[0], variety=name.partition("/")[2])
    for name, listed in _CURRENCIES.items()
    for word in _spellings(listed)
}
MONEY = frozenset(unit.measures for unit in CURRENCIES.values())
_MEASURES: dict[str, dict[str, float]] = {
    "percent": {
        "% percent per_cent per_-_cent pct प्रतिशत फ़ीसदी": 1,
        "prozent procent per_cento por_ciento pour_cent por_cento": 1,
    },
    "points": {
        "percentage_point percentage_points pp प्रतिशत_अंक prozentpunkte puntos_porcentuales 个_百_分_点": 1,
        "basis_point basis_points bp bps आधार_अंक": 0.01,
    },
    "dollar": {"cents": 0.01},
    "pound": {"pence": 0.01},
    "times": {"times x × fold गुना": 1},
    "length": {
        "nm nanometres nanometers": 1e-9,
        "mm millimetres millimeters": 0.001,
        "cm centimetres centimeters": 0.01,
        "m metre metres meter meters मीटर": 1,
        "km kilometre kilometres kilometer kilometers किलोमीटर किमी 公_里": 1000,
        "inch inches इंच": 0.0254,
        "ft foot feet फ़ुट फ़ीट": 0.3048,
        "mi mile miles मील": 1609.344,
    },
    "area": {
        "km2 sq_km sq_._km square_km square_kilometres square_kilometers वर्ग_किलोमीटर": 1e6,
        "sq_mi sq_._mi sq_miles square_miles": 2_589_988,
        "m2 sqm sq_m sq_._m square_metres square_meters": 1,
        "sqft sq_ft sq_._ft square_feet": 0.092903,
        "hectare hectares ha हेक्टेयर": 1e4,
        "acre acres एकड़": 4046.86,
    },
    "mass": {
        "µg mcg micrograms": 1e-9,
        "mg milligrams": 1e-6,
        "gram grams ग्राम": 0.001,
        "kg kilogram kilograms kilos किलो किलोग्राम": 1,
        "lb lbs": 0.453592,
        "ton tons tonne tonnes metric_tons टन": 1000,
        "kilotonne kilotonnes kilotons": 1e6,
        "megatonne megatonnes megatons": 1e9,
        "gigatonne gigatonnes gigaton gigatons": 1e12,
    },
    "volume": {"ml millilitres milliliters": 0.001, "litre litres liter liters लीटर": 1},
    "speed": {
        "km_h kph kmph km_per_hour km_an_hour किमी_प्रति_घंटा किमी_प्रति_घंटे": 1,
        "किलोमीटर_प्रति_घंटा किलोमीटर_प्रति_घंटे": 1,
        "kilometres_per_hour kilometers_per_hour kilometres_an_hour kilometers_an_hour": 1,
        "mph miles_per_hour miles_an_hour": 1.609344,
        "knots": 1.852,
    },
    "power": {
        "kw kwp kilowatt kilowatts": 1,
        "mw mwp mwe megawatt megawatts मेगावाट": 1e3,
        "gw gwp gwe gigawatt gigawatts गीगावाट": 1e6,
        "tw terawatt terawatts": 1e9,
    },
    "horsepower": {"hp bhp horsepower": 1},
    "energy": {
        f"{size[0]}wh {size}watt_hour {size}watt_hours {size}watt_-_hour {size}watt_-_hours": 1000**place
        for place, size in enumerate(("kilo", "mega", "giga", "tera"))
    },
    "data": {"kb": 1, "mb megabytes": 1e3, "gb gigabytes": 1e6, "tb terabytes": 1e9},
    "data rate": {"kbps": 1, "mbps": 1e3, "gbps": 1e6},
    "celsius": {"°c °_c degrees_celsius celsius डिग्री_सेल्सियस": 1},
    "fahrenheit": {"°f °_f degrees_fahrenheit fahrenheit": 1},
    "time": {
        "seconds सेकंड": 1 / 3600,
        "minute minutes min mins मिनट": 1 / 60,
        "hour hours hrs घंटे घंटा घंटों": 1,
        "day days दिन दिनों": 24,
        "week weeks हफ़्ते सप्ताह": 168,
        "month months महीने महीनों": 730.5,
        "year years साल वर्ष वर्षों": 8766,
        "decade decades दशक": 87_660,
    },
}
UNITS = CURRENCIES | {
    word: Unit(measures, size)
    for measures, sizes in _MEASURES.items()
    for word, size in _table(sizes).items()
}
# These are units only when they touch the digits.
UNIT_LETTERS = {
    "c": UNITS["celsius"],
    "f": UNITS["fahrenheit"],
    "p": UNITS["pence"],
    "h": UNITS["hours"],
    "in": UNITS["inches"],
}
# By its stem, a word that may hold a scale and a unit, and may not: kt is also knots, and MT metric tons.
SHORT_MEASURES = {
    stem(word): measure
    for listed, measure in {
        "kt ktpa ktco": (1e3, UNITS["tonnes"]),
        "mt mmt mtpa mtoe mtco": (1e6, UNITS["tonnes"]),
        "gt gtco": (1e9, UNITS["tonnes"]),
        "kbpd kbd kb/d": (1e3, Unit()),
        "mcm mmcf mbpd mbd mb/d mmbpd mmbbl": (1e6, Unit()),
        "bcm bcf": (1e9, Unit()),
        "tcm tcf": (1e12, Unit()),
        "centuries": (100, UNITS["years"]),
        "points": (1, UNITS["percentage points"]),
    }.items()
    for word in listed.split()
}

_HEDGES: dict[Hedge, str] = {
    "about": """about around near approximately approx roughly some circa estimated ~ ≈ लगभग क़रीब तक़रीबन
        etwa rund ca ungefähr environ unos unas cerca_de alrededor_de aproximadamente ongeveer quelque 约
        just_after shortly_after just_before shortly_before""",
    "over": """over above more_than at_least exceeding exceeds exceeded upwards_of greater_than > ≥
        más_de plus_de mais_de più_di oltre über mehr_als meer_dan no_fewer_than no_less_than 超_过 逾""",
    "under": "under below less_than fewer_than up_to at_most no_more_than not_more_than < ≤",
    "nearly": "nearly almost close_to just_under casi près_de presque quase quasi knapp fast bijna 近",
}
HEDGES = {word: hedge for hedge, listed in _HEDGES.items() for word in _spellings(listed)}
_HEDGES_AFTER: dict[Hedge, str] = {
    "over": "+ or_more से_अधिक से_ज़्यादा 多 余",
    "under": "से_कम",
    "about": "or_so",
}
HEDGES_AFTER = {word: hedge for hedge, listed in _HEDGES_AFTER.items() for word in _spellings(listed)}
RANGE_WORDS = frozenset(_spellings("- -- – — to and or से"))
