"""What a column's name suggests. A name alone decides nothing: the values must bear it out."""

import re
from functools import lru_cache

from confoundry.data.limits import MAX_COLUMNS

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")
_UNIT = r"(?:patient|pat|pt|subject|subj|participant|respondent|resp|person|individual|customer"
_UNIT += r"|user|student|pupil|employee|household|hh|family|animal|mouse|rat|donor|member)"
_NUMBERED = r"(?:id|no|nr|num|number|code|#)"

_IDENTIFIER = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|key|index|identifier)|id .*|row|no|nr|#|unnamed \d+"
    rf"|seqn?|serial|rownames|mrn|pid|usubjid|(?:{_UNIT}|case|record|row|seq|serial) ?{_NUMBERED}"
)
_SUBJECT = re.compile(rf"{_UNIT}(?: ?{_NUMBERED})?|id|pid|seqn|mrn|usubjid")
_CODE = re.compile(
    r"\b(?:codes?|icd|dx|diag\w*|version|section|clause|cpt|naics|isco|zip|postcode|location"
    r"|station|district)\b"
)
_COUNT = re.compile(
    r"freq|frequency|frequencies|counts?|cnt|n|nn|number|num|size|total|0|weights?|wt|fweight"
    r"|tally|occurrences|anzahl|effectifs?|häufigkeit"
    r"|(?:n|num|number|no)(?: of)? ?(?:obs|observations|rows|people|persons|records|respondents)"
    r"|(?:row|cell|record|freq|frequency) (?:count|weight)"
)
_WEIGHT = r"(?:weights?|wt|wgt|wght)"
_SURVEY_WEIGHT = re.compile(
    rf"(?:survey|svy|sampling|sample|samp|design|probability|post ?strat\w*|raking|raked|ip|p|d)"
    rf" ?{_WEIGHT}|ipw|iptw|wt(?:mec|int) \d yr|perwt|hhwt|pwgtp|pspwght|anweight|wtssall|llcpwt"
)
_ANY_WEIGHT = re.compile(rf"(?:.* ?)?{_WEIGHT}(?: .*)?|w")
_TOTAL = re.compile(r"\b(?:total|sum|subtotal|overall|composite|mean|avg|average)\b")
_SCORE = re.compile(r"\b(?:score|scale|index|count)\b")
_CONTRAST = re.compile(
    r"\b(?:bmi|imc|body mass|ratio|per|pct|percent|share|density|diff|difference|change|delta|gain"
    r"|loss|net|profit|duration)\b"
)
_GLUED = "group|grp|cat|band|bin|code|log|sq"
_RECODE = re.compile(
    rf"\b(?:{_GLUED}|category|class|bracket|range|bins|binned|binary|flag|coded|recode|recoded|rec"
    r"|r|rev|reversed|num|id|label|name|text|copy|ln|sqrt|squared|z|std|scaled|centered|centred"
    r"|rank|quartile|quintile|decile|tertile|is|any|over|under|plus)(?: \d+)?\b"
    rf"|(?<=\w\w\w)(?:{_GLUED})\b|^log(?=\w\w\w)"
)
_BATCH = re.compile(
    r"\b(?:wave|form|version|site|centre|center|batch|cohort|study|survey|round|year|date|module"
    r"|booklet|ballot|source|sample|subsample|questionnaire|asked)\b"
)


@lru_cache(maxsize=MAX_COLUMNS)
def words(name: str) -> str:
    """The name in lower case, with one space between its words.

    Examples
    --------
    >>> words("PatientID"), words("_q10_total.Score")
    ('patient id', 'q 10 total score')
    """
    return " ".join(_WORD.findall(name)).casefold()


def names_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(words(name)) is not None


def names_subject(name: str) -> bool:
    return _SUBJECT.fullmatch(words(name)) is not None


def names_codes(name: str) -> bool:
    return _CODE.search(words(name)) is not None


def names_count(name: str) -> bool:
    return _COUNT.fullmatch(words(name)) is not None


def names_survey_weight(name: str) -> bool:
    return _SURVEY_WEIGHT.fullmatch(words(name)) is not None


def names_any_weight(name: str) -> bool:
    """This may as well be a body's weight."""
    return _ANY_WEIGHT.fullmatch(words(name)) is not None


def names_total(name: str) -> bool:
    return _TOTAL.search(words(name)) is not None


def names_score(name: str) -> bool:
    """This may be a total, or one of its parts."""
    return _SCORE.search(words(name)) is not None


def names_contrast(name: str) -> bool:
    """A difference or a ratio."""
    return _CONTRAST.search(words(name)) is not None


def names_product(name: str, factors: list[str]) -> bool:
    """Whether it is put together from the others' names, as an interaction's is."""
    starts = {words(factor)[:4] for factor in factors}
    return len(starts) > 1 and all(start in words(name) for start in starts)


def stem(name: str) -> str:
    """The name's words without those that mark a recode.

    Examples
    --------
    >>> stem("age_group"), stem("agecat"), stem("LogIncome"), stem("is_over_65_age")
    ('age', 'age', 'income', 'age')
    """
    return " ".join(_RECODE.sub(" ", words(name)).split())


def names_batch(name: str) -> bool:
    return _BATCH.search(words(name)) is not None
