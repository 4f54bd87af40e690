"""From a bot's functions to LLVM's text. docs/compiler.md follows one bot all the way.

An abstract interpreter runs each function on the types of its arguments, and writes instructions as it goes. A function
is run again whenever a type that it relied on grows. Where the interpreter meets something whose meaning it cannot
vouch for, it writes a hand-back there, and goes on with the other paths.

To read it, start with `types`, `program` and `builder`, and then `statements` and `expressions`.
"""
