"""Numbers with proved error bars: Arb's balls, and rounded floats."""
