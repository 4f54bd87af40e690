"""The options of Chicken Foot, their checks, and the presets."""

from chickensim.rules.loading import PRESETS, load_rules, parse_settings
from chickensim.rules.options import CHOICES
from chickensim.rules.resolved import Rules

__all__ = ["CHOICES", "PRESETS", "Rules", "load_rules", "parse_settings"]
