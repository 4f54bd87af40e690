"""`tourney` and `resume`: a run from its arguments to its `Result`."""
