"""A standing competition among other people's bots.

`api` reads the `submissions`, some of them from `archives`, and `enrolment` puts them in the `register` under the names
of the `class_list`. Each new entry passes `admission`, plays its `pairs` and its graded deals, and has `practice`
that may be shown. The `result` has the `standings`, and the `agreement` between entries. The coach adds `advice`, and
the `pages` are written.
"""
