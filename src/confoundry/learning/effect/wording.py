"""An effect in plain sentences, from the content of its `effect.json`."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from confoundry.effects.answer import Route
from confoundry.learning.effect.document import Document

POOR_OVERLAP = 0.05  # of the rows
MAX_NAMES, MAX_ANSWERS = 12, 5
_REASONS = {
    "needed": "to close the paths that bias the plain comparison",
    "sharpening": "as other causes of {outcome}, which sharpens the estimate",
    "earlier": "which you put before {cause}, in case the graph lacks a weak link",
    "suspected": "which may act on {outcome} by a link that the graph lacks",
}


def listed(names: Sequence[str], word: str = "and") -> str:
    if len(names) > MAX_NAMES:
        return f"{', '.join(names[:MAX_NAMES])} {word} {len(names) - MAX_NAMES} more"
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _in_yaml(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)


@dataclass(frozen=True)
class Wording:
    """Each public method gives one paragraph, which may have no sentence."""

    effect: Document

    @property
    def cause(self) -> str:
        return self.effect["cause"]

    @property
    def outcome(self) -> str:
        return self.effect["outcome"]

    @property
    def values(self) -> list[str]:
        low, high = values = self.effect["values"]
        if isinstance(low, str):
            return values
        digits = max(0, 2 - math.floor(math.log10(abs(high - low))))
        return [f"{round(value, digits):z.12g}" for value in values]

    @property
    def measure(self) -> str:
        if self.effect["state"] is None:
            return f"the mean of {self.outcome}"
        return f"the chance that {self.outcome} is {self.effect['state']}"

    @property
    def unit(self) -> str:
        return {"probability": " percentage points", "days": " days", None: ""}[self.effect["unit"]]

    @property
    def scale(self) -> int:
        return 100 if self.effect["unit"] == "probability" else 1

    def number(self, value: float, sign: str = "+") -> str:
        """With the digits that the narrowest interval warrants."""
        parts = [*self.effect["answers"], self.effect["crude"]]
        widths = [
            part["interval"][1] - part["interval"][0] for part in parts if part and part["interval"]
        ]
        width = min(filter(None, widths), default=abs(value) or 1) * self.scale
        digits = min(max(0, 1 - math.floor(math.log10(width / 2))), 12)
        return f"{value * self.scale:{sign}z,.{digits}f}" if value else "0"

    def span(self, ends: Sequence[float]) -> str:
        return f"{self.number(ends[0])} to {self.number(ends[1])}"

    def paragraphs(self) -> dict[str, list[str]]:
        parts = (self.answer, self.alternatives, self.method, self.assumptions)
        return {part.__name__: list(part()) for part in parts}

    def answer(self) -> Iterator[str]:
        effect, (low, high) = self.effect, self.values
        change = f"Setting {self.cause} to {high} instead of {low}"
        if effect["status"] == "none":
            yield f"There is no answer: {self._obstacle()}."
        elif effect["status"] == "several":
            yield (
                f"{change} changes {self.measure} by anything from {self.span(effect['range'])}"
                f"{self.unit} (95% interval {self.span(effect['interval'])})."
            )
            yield "The data allow more than one answer."
            if effect["estimate"] is not None:
                yield f"The likeliest answer is {self.number(effect['estimate'])}."
        elif not any(effect["interval"]):
            yield f"By the graph, {change[0].lower()}{change[1:]} does not change {self.measure}."
        else:
            yield (
                f"{change} changes {self.measure} by {self.number(effect['estimate'])}{self.unit} "
                f"(95% interval {self.span(effect['interval'])})."
            )
            if effect["interval"][0] <= 0 <= effect["interval"][1]:
                yield "The interval holds 0, so there may be no effect."
        if effect["crude"] and effect["status"] != "none":
            crude = self.number(effect["crude"]["estimate"]) + self.unit
            yield f"A plain comparison of the rows, with nothing adjusted for, gives {crude}."

    def _obstacle(self) -> str:
        if (blocked := self.explained) is None:
            return (
                f"the data leave open the direction of too many links at {self.cause}. Say which "
                "variables come before it, as tiers in a knowledge file"
            )
        start = f"if {self.condition(blocked)}, " if len(self.effect["answers"]) > 1 else ""
        if blocked["obstacle"]:
            return start + blocked["obstacle"]
        shared = listed(blocked["hidden_cause_of"]) or f"the causes of {self.outcome}"
        return (
            f"{start}{self.cause} shares a hidden cause with {shared}, and nothing in the table "
            f"separates its part from that of {self.cause}. It would take a measurement of the "
            f"hidden cause, or an experiment on {self.cause}"
        )

    def condition(self, answer: Document) -> str:
        assumed = answer["assumes"]
        arcs = [f"{a} causes {b}" for a, b in assumed["arcs"]]
        shared = [f"{a} and {b} share a hidden cause" for a, b in assumed["confounded"]]
        return listed([*arcs, *shared]) or "the graph is as learnt"

    def alternatives(self) -> Iterator[str]:
        answers = self.effect["answers"]
        if len(answers) < 2:
            return
        for answer in answers[:MAX_ANSWERS]:
            if answer["estimate"] is None:
                figure = "there is no answer"
            else:
                figure = f"it is {self.number(answer['estimate'])}"
                figure += f" ({self.span(answer['interval'])})" * any(answer["interval"])
            yield f"If {self.condition(answer)}, {figure}."
        if len(answers) > MAX_ANSWERS:
            yield f"There are {len(answers) - MAX_ANSWERS} less likely answers."
        yield from self._remedies()

    def _remedies(self) -> Iterator[str]:
        points = [(point["doubt"], *point["pair"]) for point in self.effect["open"]]
        if others := [
            b if a == self.cause else a for doubt, a, b in points if doubt == "direction"
        ]:
            tiers = f"[[{_in_yaml(self.cause)}], [{_in_yaml(others[0])}]]"
            yield (
                f"To settle it, say whether {self.cause} comes before or after {listed(others)}: "
                f"in a knowledge file, write tiers: {tiers} or the reverse."
            )
        for doubt, a, b in points:
            if doubt == "arc or hidden cause":
                yield (
                    f"To settle it, say whether {a} acts on {b} directly: in a knowledge file, "
                    "list the pair under required, or both ways under forbidden."
                )
            elif doubt == "hidden cause":
                yield f"To settle it, the hidden cause near {a} and {b} would have to be measured."

    def method(self) -> Iterator[str]:
        if (answer := self.explained) is None or answer["estimate"] is None:
            return
        if len(self.effect["answers"]) > 1:
            yield f"The rest is about the case that {self.condition(answer)}."
        yield from self._route(answer)
        if answer["rows"] and answer["route"] == Route.ADJUSTMENT:
            reasons = [
                f"{listed(names)}, {_REASONS[why].format(cause=self.cause, outcome=self.outcome)}"
                for why, names in answer["adjusted_for"].items()
                if names
            ]
            if not answer["adjusted_for"]["needed"]:
                yield f"The graph shows no common cause of {self.cause} and {self.outcome}."
            if reasons:
                yield f"Adjusted for {'; for '.join(reasons)}."
        if answer["rows"] and answer["rows"] < self.effect["rows"]:
            yield f"{answer['rows']:,} of the {self.effect['rows']:,} rows have all that is needed."

    @property
    def explained(self) -> Document | None:
        """The weightiest answer that needs explaining: one that is missing, or one estimated."""
        answers, unanswered = self.effect["answers"], self.effect["status"] == "none"
        telling = [a for a in answers if (a["estimate"] is None if unanswered else a["levels"])]
        return next(iter(telling or [a for a in answers if a["estimate"] is not None]), None)

    def _route(self, answer: Document) -> Iterator[str]:
        cause, outcome, route = self.cause, self.outcome, answer["route"]
        shared, given = listed(answer["hidden_cause_of"]), answer["adjusted_for"]["needed"]
        blocked = (
            f"No adjustment removes the bias of a hidden cause of {cause} and {shared or outcome}"
        )
        if route == Route.LATER:
            yield f"{outcome} comes before {cause}, so {cause} cannot change it."
        elif not answer["path"]:
            yield f"The graph has no causal path from {cause} to {outcome}."
            if answer["hidden_cause_of"] and route == Route.NO_PATH:
                yield f"They go together because {cause} shares a hidden cause with {shared}."
            if answer["rows"]:
                what = "interval" if route == Route.NO_PATH else "estimate"
                yield f"The {what} allows for a weak one that the search did not find."
        if route == Route.FRONT_DOOR:
            yield (
                f"{blocked}. The effect passes through {listed(answer['through'])}, so it was "
                f"estimated in two steps, to there and onwards (the front door)"
                f"{f', at equal {listed(given)}' * bool(given)}."
            )
        elif route in (Route.FORMULA, Route.LINEAR_FORMULA):
            yield (
                f"{blocked}. The effect was pieced together from the steps of the graph, with "
                f"{listed([*answer['through'], *given])} (general identification)."
            )
        elif route == Route.EXPERIMENT:
            yield f"{blocked}, so only the rows in which {cause} was set were compared."

    def assumptions(self) -> Iterator[str]:
        if (answer := self.explained) is None or answer["estimate"] is None:
            return
        yield self._premise(answer)
        if answer["route"] == Route.LINEAR_FORMULA:
            yield "It also takes every effect on the way to be a straight line, and to add up."
        if (strength := answer["sensitivity"]) and strength["to_doubt"]:
            where = (
                "two neighbouring steps"
                if answer["through"]
                else f"{self.cause} and {self.outcome}"
            )
            ratio = strength["e_value"]
            yield (
                f"To explain the effect away, a common cause that was missed would have to account "
                f"for {strength['to_zero']:.0%} of the unexplained variation in both {where}; "
                f"{strength['to_doubt']:.0%} would bring the interval to 0."
                + (
                    f" As a risk ratio with each, it would need {ratio:.1f} (the E-value)."
                    if ratio
                    else ""
                )
            )
        for value, share in zip(self.values, answer["rare"] or (), strict=False):
            if share >= POOR_OVERLAP:
                yield (
                    f"The values do not overlap well: in rows like {share:.0%} of the table, "
                    f"{self.cause} is hardly ever {value}. For them the answer is extrapolated."
                )

    def _premise(self, answer: Document) -> str:
        cause, outcome, route = self.cause, self.outcome, answer["route"]
        if route == Route.EXPERIMENT:
            return f"This assumes that the values at which {cause} was set were drawn at random."
        if route == Route.LATER:
            return "This rests on the direction of the arrows in the graph."
        if route == Route.NO_PATH and not answer["rows"]:
            return (
                "This rests on the graph alone: beside a hidden cause, the rows cannot measure an "
                f"effect of {cause} on {outcome}, so a weak one is not ruled out."
            )
        if answer["through"]:
            through = listed(answer["through"])
            return f"This assumes that the graph has every link and hidden cause around {through}."
        premise = (
            f"This assumes that {cause} and {outcome} have no common cause beyond the graph's."
        )
        if answer["vouched_for"]:
            return (
                f"{premise} The data give some support: the causes of {cause} seem to reach its "
                "effects only through it, which a strong hidden cause would spoil."
            )
        return f"{premise} The data cannot check that."
