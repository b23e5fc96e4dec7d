"""The sup error of any network against any formula, proved from both sides.

Start at `certificate`. `reading` records f, and `candidates` the network. `search` cuts the box
into `cells`, and asks `difference` about N − f on each; `samples` turns values into a bound, and
`bracket` keeps what is proved. `intervals` and `forms` are the kinds of number, and `steps` writes
f for them. `branches` follows a piecewise f, and the roots in it.
A proof's truth rests on every file but `search`. The manual gives the method.
"""
