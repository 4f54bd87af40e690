"""The only place that knows how an earlier release stored things.

The store passes what it reads through these modules, and so everything else sees today's form alone. There is a module
for each kind of stored data that has changed, and `shipped_bots` holds the bots as they were released.

Two releases were called 0.1.0. Where they differ, they go by their commits: 71534cd came first, and 9de5a7e second.
`tests/released/` opens what each of them made.
"""
