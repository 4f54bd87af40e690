"""The shipped strategies that look ahead. They are strong, and far slower than the others."""
