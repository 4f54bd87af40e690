"""From bots and rules to tallies: `api` calls the `runner`, whose `dispatcher` has a pool play each `batch`."""
