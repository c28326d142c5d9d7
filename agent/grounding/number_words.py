"""The words and signs that figures are written with, folded as `tools.words.fold` folds them."""

from typing import Literal, NamedTuple

from tools.words import fold

Hedge = Literal["", "about", "over", "under", "nearly"]


class Unit(NamedTuple):
    """`size` converts to the other units that measure the same thing."""

    measures: str = ""
    size: float = 1.0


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
        "half आधा आधी आधे": 2,
        "third thirds तिहाई": 3,
        "quarter quarters चौथाई": 4,
        "fifth fifths": 5,
        "tenth": 10,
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
        "hundred सौ": 100,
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

_CURRENCIES = {
    "dollar": "$ us$ usd dollar dollars us_dollars dólar dólares dollari डॉलर",
    "euro": "€ eur euro euros यूरो",
    "pound": "£ gbp sterling pounds_sterling",
    "rupee": "₹ rs inr rupee rupees रुपये रुपए रुपया रुपयों रु",
    "yen or yuan": "¥ jpy yen cny rmb yuan",
}
CURRENCIES = {word: Unit(name) for name, listed in _CURRENCIES.items() for word in _spellings(listed)}
_MEASURES: dict[str, dict[str, float]] = {
    "percent": {
        "% percent per_cent pct प्रतिशत फ़ीसदी prozent procent per_cento por_ciento pour_cent por_cento": 1
    },
    "points": {"percentage_point percentage_points pp प्रतिशत_अंक": 1, "basis_points bps": 0.01},
    "times": {"times x × fold गुना": 1},
    "length": {
        "mm millimetres millimeters": 0.001,
        "cm centimetres centimeters": 0.01,
        "m metre metres meter meters मीटर": 1,
        "km kilometre kilometres kilometer kilometers किलोमीटर किमी": 1000,
        "inch inches": 0.0254,
        "ft foot feet फ़ुट फ़ीट": 0.3048,
        "mi mile miles मील": 1609.344,
    },
    "area": {
        "km2 sq_km square_km square_kilometres square_kilometers वर्ग_किलोमीटर": 1e6,
        "sq_mi square_miles": 2_589_988,
        "m2 square_metres square_meters": 1,
        "sq_ft square_feet": 0.092903,
        "hectare hectares ha हेक्टेयर": 1e4,
        "acre acres एकड़": 4046.86,
    },
    "mass": {
        "mg milligrams": 1e-6,
        "gram grams ग्राम": 0.001,
        "kg kilogram kilograms kilos किलो किलोग्राम": 1,
        "lb lbs": 0.453592,
        "ton tons tonne tonnes metric_tons टन": 1000,
    },
    "speed": {"km_h kph kmph kilometres_per_hour kilometers_per_hour": 1, "mph miles_per_hour": 1.609344},
    "power": {"kw kilowatts": 1, "mw megawatt megawatts मेगावाट": 1e3, "gw gigawatt gigawatts गीगावाट": 1e6},
    "horsepower": {"hp bhp horsepower": 1},
    "energy": {"kwh": 1, "mwh": 1e3, "gwh": 1e6, "twh": 1e9},
    "data": {"kb": 1, "mb megabytes": 1e3, "gb gigabytes": 1e6, "tb terabytes": 1e9},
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

_HEDGES: dict[Hedge, str] = {
    "about": """about around near approximately approx roughly some circa estimated ~ ≈ लगभग क़रीब तक़रीबन
        etwa rund ca ungefähr environ unos unas cerca_de alrededor_de aproximadamente ongeveer""",
    "over": """over above more_than at_least exceeding exceeds exceeded upwards_of greater_than >
        más_de plus_de mais_de più_di oltre über mehr_als meer_dan""",
    "under": "under below less_than fewer_than up_to at_most <",
    "nearly": "nearly almost close_to just_under casi près_de presque quase quasi knapp fast bijna",
}
HEDGES = {word: hedge for hedge, listed in _HEDGES.items() for word in _spellings(listed)}
_HEDGES_AFTER: dict[Hedge, str] = {"over": "+ or_more से_अधिक से_ज़्यादा", "under": "से_कम", "about": "or_so"}
HEDGES_AFTER = {word: hedge for hedge, listed in _HEDGES_AFTER.items() for word in _spellings(listed)}
RANGE_WORDS = frozenset(_spellings("- -- – — to and or से"))
