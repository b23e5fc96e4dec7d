"""From the totals to a Canvas gradebook or a Moodle worksheet."""
