"""The two findings that put games in doubt which have been played already. Neither is the bot's fault."""

from chickensim.errors import ChickensimError


class Mismatch(ChickensimError):
    """A compiled bot has departed from plain Python, so every round that it played is in doubt."""

    def __init__(self, bot: str, digest: str, difference: str) -> None:
        super().__init__(bot, digest, difference)
        self.bot, self.digest, self.difference = bot, digest, difference

    def __str__(self) -> str:
        return f"{self.bot} failed an audit: {self.difference}. That is a fault in chickensim's compiler."


class Slip(Exception):
    """A bot that was asked in haste has changed something that other seats may have seen.

    Its player will watch that from now on, so the games that were under way only have to start again.
    """
