"""The compiled parts of the engine on which bots are asked."""

from chickensim.compiler import NativeFunction, native_function
from chickensim.engine.batch import Batch, play_batch
from chickensim.engine.codes import mask_words
from chickensim.engine.mailbox import Mailbox, Post, answer_compiled, collect, hand_out
from chickensim.rules import Rules
from chickensim.text.progress import note


def native_engine(rules: Rules) -> NativeFunction:
    """`engine.batch.play_batch`."""
    return native_function(play_batch, Batch, mask_words(rules), lambda: note("Compiling the engine..."))


def native_post(rules: Rules) -> list[NativeFunction]:
    """`engine.mailbox.hand_out` and `collect`."""
    return [native_function(function, Post, mask_words(rules), lambda: None) for function in (hand_out, collect)]


def native_answering(rules: Rules) -> NativeFunction:
    """`engine.mailbox.answer_compiled`."""
    return native_function(answer_compiled, Mailbox, mask_words(rules), lambda: None)


def prepare_engine(rules: Rules) -> None:
    """A worker's task: compile what every batch needs."""
    native_engine(rules)


def prepare_post(rules: Rules) -> None:
    """A worker's task: compile what bots in other processes need too."""
    native_post(rules)
    native_answering(rules)
