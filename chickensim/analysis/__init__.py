"""Statistics: arrays in, arrays and DataFrames out."""
