"""The words and the codes with which surveys record that no answer was given."""

import re

_WORDINGS = (
    "no (?:answer|response)|not answered|refus(?:ed|al)(?: to answer)?|skipped|missing"
    "|do(?:n'?t| not) know|prefer not to (?:say|answer)",
    "keine (?:angabe|antwort)|wei(?:ß|ss) nicht|(?:antwort )?verweigert",
    "ne sai[st] pas|nsp|sans réponse|non[- ]réponse|refus",
    "no (?:sabe|contesta|responde)|ns ?/ ?n[cr]|sin respuesta",
    "não (?:sabe|sei|respondeu)|sem resposta",
    "non (?:sa|so|risponde)|nessuna risposta",
    "weet (?:het )?niet|geen antwoord",
)
_WORDING = f"(?:{'|'.join(_WORDINGS)})"
NO_ANSWER_WORDS = re.compile(rf"{_WORDING}(?: ?[/,] ?{_WORDING})*", re.IGNORECASE)
LONG_CODE = re.compile(r"-?(?:9+[5-9]|99+\d|77+|88+|666+|99+\.9+)|-(\d)\1+|-100+")
