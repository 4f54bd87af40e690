"""Bots that play in other processes: programs in any language, and isolated Python bots.

An `ExternalPlayer` has a `SeatProcess` for each seat that it holds. That is either a `ProgramProcess`, which is sent
lines of JSON, or a `SandboxClient`, which talks to a `SandboxServer` in a confined process. `sandbox_protocol` lists
all that crosses between those two. The `spawner` starts confined processes, and `confinement` limits what they do.
"""
