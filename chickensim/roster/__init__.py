"""From what a user types to a bot that can be asked for a move.

A `BotSpec` is what was typed, a `BotSource` its files, and a `PreparedBot` is ready to sit. They are plain data. A
`Player` is the loaded code: making one runs the bot's file, which belongs in a worker.
"""
