"""What every command that plays many rounds shares.

`entrants` has a pool load the bots. A `Job` is those bots with a `schedule` of seatings. The `dispatcher` hands its
deals out to the workers, each of which plays a `batch`, and gives the results back in order.
"""
