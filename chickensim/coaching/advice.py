"""What the coach found, and its text."""

import dataclasses
import textwrap
from dataclasses import dataclass
from typing import Any

from chickensim.coaching.estimates import Estimate
from chickensim.coaching.examples import Example
from chickensim.rules import Rules
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.wording import estimate_text

FORMAT = 1

HOW_THE_CODE_PLAYS = (
    "The code keeps the bot's own move unless the advice outweighs it. It then picks another by the advice, by the"
    " tile's points and by the bot's own habits."
)

_WIDTH = 100


@dataclass(frozen=True)
class Advice:
    """One change that the coach recommends.

    Attributes:
        text: The advice as a sentence.
        gain: What it gains on top of all the other advice.
        alone: What it gains with none of the other advice.
        today: A sentence on how often the bot follows it now, and how often with all the advice.
        name: The name of the rule of thumb.
        weight: What it counts for in the code, in points. It is negative for something to avoid.
        python: Code for this advice alone, to add to the end of the bot's file. It gains `alone`.
        example: A position in which the advice changes the bot's move, or None if none was found.
    """

    text: str
    gain: Estimate
    alone: Estimate
    today: str
    name: str
    weight: int
    python: str
    example: Example | None


@dataclass(frozen=True, repr=False)
class Coaching:
    """What `coach` found. Printing it gives the advice in full.

    Every gain is in points of margin a round, as a `mean` with the `low` and `high` of a 95% interval.

    Attributes:
        advice: The changes that proved themselves, best first. It is empty if none did.
        gain: What all the advice gains together, or None if there is none.
        paste: Python which, added unchanged to the end of the bot's own file, makes it the bot that gained `gain`. It
            is empty if there is no advice.
        remark: A sentence on what was left undone because the bot or its field is slow. It is usually empty.
        habits: Other rules of thumb that the bot seems to follow already.
        bot: The name of the bot that was coached.
        against: The name of the bot in the other seats.
        rounds: How many rounds were played to find and measure the advice.
        rules: The rules in force, with the number of players.
        seed: The seed that gives this same result again.
        out: The path of the bot that was written, or None if none was.
        sheet: The path of the page for a person that was written, or None if none was.
    """

    advice: list[Advice]
    gain: Estimate | None
    paste: str
    remark: str
    habits: list[str]
    bot: str
    against: str
    rounds: int
    rules: Rules
    seed: int
    out: str | None = None
    sheet: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim coach --json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        return {"format": FORMAT, **dataclasses.asdict(self), **table}

    def __repr__(self) -> str:
        bot = printable(self.bot)
        heading = f"{rules_name(self.rules)}, seed {self.seed}: {bot} in a field of {printable(self.against)}"
        if not self.gain:
            return f"{heading}\n\n{_wrapped(self.why_none, '')}"
        whole, how, code = "In all", HOW_THE_CODE_PLAYS, ""
        if self.sheet:
            whole, how = f"The sheet alone, over {bot}", ""
        elif not self.out:
            how, code = f"{how} Add it to the end of the file of {bot}:", self.paste.strip()
        parts = [
            heading,
            *(_advice_text(place, each, len(self.advice) > 1) for place, each in enumerate(self.advice, 1)),
            _wrapped(how, ""),
            code,
            f"{whole}: {estimate_text(self.gain, '+')} points a round, on fresh deals. ± gives a 95% interval.",
            _wrapped(self.remark, ""),
            "\n".join(f"Wrote {printable(path)}." for path in (self.out, self.sheet) if path),
        ]
        return "\n\n".join(filter(None, parts))

    @property
    def why_none(self) -> str:
        """The reason why there is no advice, in a sentence or two. It is empty if there is some."""
        nothing = f"Nothing found: none of the coach's changes proved itself in {self.rounds:,} rounds. "
        return "" if self.advice else nothing * bool(self.rounds) + (self.remark or "More rounds show smaller gains.")


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)


def _advice_text(place: int, advice: Advice, has_company: bool) -> str:
    gain = f"Gain: {estimate_text(advice.gain, '+')} points a round"
    gain += f" on top of the others, and {estimate_text(advice.alone, '+')} alone." if has_company else "."
    lines = [_wrapped(advice.text, f"{place}. "), _wrapped(advice.today, "   "), f"   {gain}"]
    text = "\n".join(filter(None, lines))
    return f"{text}\n\n{textwrap.indent(advice.example.text, ' ' * 7)}" if advice.example else text
