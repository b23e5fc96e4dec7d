"""From a download of submissions to the gradebook. `batch` takes a class through the stages.

downloads/ says who handed in which files, reading/ finds the work in them, running/ runs it, and
`marking` judges it. folder/ keeps the results with the hand marks, pages/ shows them, and export/
enters the totals in a gradebook. gradescope/ runs the same marking on Gradescope.
"""
