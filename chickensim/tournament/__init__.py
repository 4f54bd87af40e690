"""From bots and rules to tallies: the schedule, one batch, the workers that play batches, and the run."""
