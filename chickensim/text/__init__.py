"""Users' files and words in, safe text out."""
