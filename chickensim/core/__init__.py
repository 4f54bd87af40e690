"""The few primitives that the engine and the view are written in.

Code built on them is ordinary Python, and runs as it stands. `chickensim.compiler` gives each primitive a native
meaning, in `backend` for the engine and in `lowering` for bots, so the very same source also compiles.
"""
