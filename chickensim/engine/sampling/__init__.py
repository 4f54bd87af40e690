"""Random deals of the unseen tiles that agree with what a seat has seen."""
