"""Charts and pages made from results and round records."""
