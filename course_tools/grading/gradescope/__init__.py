"""Marking on Gradescope: `bundle` writes the zip, and `autograder` runs there."""
