"""The long checks of the coach and the judge, which `make coaching` runs."""
