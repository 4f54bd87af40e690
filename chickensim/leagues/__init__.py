"""A standing competition among other people's bots.

`api` reads the `submissions`, some of them from `archives`, and `enrolment` puts them in the `register`. With a
`class_list`, `claims` decides whose each is. A new entry passes `admission`, plays its graded deals and its `pairs`,
and has `practice` that may be shown. The `result` has the `standings`, and the `agreement` between entries. The coach
adds `advice`, and the `pages` are written.
"""
