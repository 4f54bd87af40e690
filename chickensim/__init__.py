"""A tournament and simulation harness for Chicken Foot dominoes."""

__version__ = "0.1.0"
