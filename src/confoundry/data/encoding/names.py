"""What a column's name suggests. A name alone decides nothing: the values must bear it out."""

import re
from collections.abc import Callable
from functools import lru_cache

from confoundry.data.limits import MAX_COLUMNS

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")
_UNIT = r"(?:patient|pat|pt|subject|subj|participant|respondent|resp|person|individual|customer"
_UNIT += r"|user|student|pupil|employee|household|hh|family|animal|mouse|rat|donor|member)"
_NUMBERED = r"(?:id|no|nr|num|number|code|#)"
_WEIGHT = r"(?:weights?|wt|wgt|wght)"
_GLUED = "group|grp|cat|band|bin|code|log|sq"
_RECODE = re.compile(
    rf"\b(?:{_GLUED}|category|class|bracket|range|bins|binned|binary|flag|coded|recode|recoded|rec"
    r"|r|rev|reversed|num|id|label|name|text|copy|ln|sqrt|squared|z|std|scaled|centered|centred"
    r"|rank|quartile|quintile|decile|tertile|is|any|over|under|plus)(?: \d+)?\b"
    rf"|(?<=\w\w\w)(?:{_GLUED})\b|^log(?=\w\w\w)"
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


def stem(name: str) -> str:
    """The name's words without those that mark a recode.

    Examples
    --------
    >>> stem("age_group"), stem("agecat"), stem("LogIncome"), stem("is_over_65_age")
    ('age', 'age', 'income', 'age')
    """
    return " ".join(_RECODE.sub(" ", words(name)).split())


def names_product(name: str, factors: list[str]) -> bool:
    """Whether it is put together from the others' names, as an interaction's is."""
    starts = {words(factor)[:4] for factor in factors}
    return len(starts) > 1 and all(start in words(name) for start in starts)


def _whole_name(pattern: str) -> Callable[[str], bool]:
    matches = re.compile(pattern).fullmatch
    return lambda name: matches(words(name)) is not None


def _any_word(pattern: str) -> Callable[[str], bool]:
    return _whole_name(rf".*\b(?:{pattern})\b.*")


names_identifier = _whole_name(
    r"(?:.* )?(?:id|uid|uuid|guid|key|index|identifier)|id .*|row|no|nr|#|unnamed \d+"
    rf"|seqn?|serial|rownames|mrn|pid|usubjid|(?:{_UNIT}|case|record|row|seq|serial) ?{_NUMBERED}"
)
names_subject = _whole_name(rf"{_UNIT}(?: ?{_NUMBERED})?|id|pid|seqn|mrn|usubjid")
# "Lines of code" and "income by zip" are quantities.
names_code = _whole_name(
    r"(?!.*\b(?:of|per|at|by|in|to)\b)(?:.* )?"
    r"(?:code|zip(?:code)?|post(?:al)?code|plz|zcta|fips|icd|cpt|drg|naics|nace|isco)(?: \d+)?"
    r"|code postal|c[oó]digo postal|postleitzahl|diagnosis(?: \d+)?|diag \d+"
    r"|county|district|municipality|tract|occupation"
)
mentions_code = _any_word(
    r"codes?|icd|dx|diag\w*|version|section|clause|cpt|naics|isco|zip|postcode|location"
    r"|station|district"
)
names_count = _whole_name(
    r"freq|frequency|frequencies|counts?|cnt|n|nn|number|num|size|total|0|weights?|wt|fweight"
    r"|tally|occurrences|anzahl|effectifs?|häufigkeit"
    r"|(?:n|num|number|no)(?: of)? ?(?:obs|observations|rows|people|persons|records|respondents)"
    r"|(?:row|cell|record|freq|frequency) (?:count|weight)"
)
names_survey_weight = _whole_name(
    rf"(?:survey|svy|sampling|sample|samp|design|probability|post ?strat\w*|raking|raked|ip|p|d)"
    rf" ?{_WEIGHT}|ipw|iptw|wt(?:mec|int) \d yr|perwt|hhwt|pwgtp|pspwght|anweight|wtssall|llcpwt"
)
names_any_weight = _whole_name(rf"(?:.* ?)?{_WEIGHT}(?: .*)?|w")  # a body's as well
names_total = _any_word("total|sum|subtotal|overall|composite|mean|avg|average")
names_score = _any_word("score|scale|index|count")  # a total, or one of its parts
names_contrast = _any_word(
    "bmi|imc|body mass|ratio|per|pct|percent|share|density|diff|difference|change|delta|gain"
    "|loss|net|profit|duration"
)
names_batch = _any_word(
    "wave|form|version|site|centre|center|batch|cohort|study|survey|round|year|date|module"
    "|booklet|ballot|source|sample|subsample|questionnaire|asked"
)
