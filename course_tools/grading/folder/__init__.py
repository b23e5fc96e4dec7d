"""The marked folder: each version of the work, its record, the hand marks and the totals."""
