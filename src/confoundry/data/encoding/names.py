"""What a column's name suggests. A name alone decides nothing: the values must bear it out."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")
_UNIT = r"(?:patient|pat|pt|subject|subj|participant|respondent|resp|person|individual|customer"
_UNIT += r"|user|student|pupil|employee|household|hh|family|animal|mouse|rat|donor|member)"
_NUMBERED = r"(?:id|no|nr|num|number|code|#)"

_IDENTIFIER = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|key|index|identifier)|id .*|row|no|nr|#|unnamed \d+"
    rf"|seqn?|serial|rownames|mrn|pid|usubjid|(?:{_UNIT}|case|record|row|seq|serial) ?{_NUMBERED}"
)
_SUBJECT = re.compile(rf"{_UNIT}(?: ?{_NUMBERED})?|id|pid|seqn|mrn|usubjid")
_CODE = re.compile(r"\b(?:codes?|icd|dx|diag\w*|version|section|clause|cpt|naics|isco)\b")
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
_FORMULA = re.compile(
    r"\b(?:total|tot|sum|subtotal|score|scale|overall|composite|index|mean|avg|average|bmi|imc"
    r"|ratio|rate|per|pct|percent|share|density|diff|difference|change|delta|gain|loss|net|profit"
    r"|duration)\b"
)
_RECODE = re.compile(
    r"\b(?:group|grp|cat|category|class|band|bracket|range|bin|bins|binned|binary|flag|code|coded"
    r"|recode|recoded|rec|r|rev|reversed|num|label|name|text|copy|log|ln|sqrt|sq|squared|z|std"
    r"|scaled|centered|centred|rank|quartile|quintile|decile|tertile|is|any|high|over)\b"
)
_BATCH = re.compile(
    r"\b(?:wave|form|version|site|centre|center|batch|cohort|study|survey|round|year|date|module"
    r"|booklet|ballot|source|sample|subsample|questionnaire|asked)\b"
)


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


def names_formula(name: str) -> bool:
    return _FORMULA.search(words(name)) is not None


def names_recode(name: str, source: str) -> bool:
    """Whether it is the source's name with words such as `group` or `log` beside it."""
    own, shared = words(name), words(source)
    rest = own.replace(shared, " ", 1).split() if shared and shared in own else []
    return any(_RECODE.fullmatch(word) for word in rest)


def names_batch(name: str) -> bool:
    return _BATCH.search(words(name)) is not None
