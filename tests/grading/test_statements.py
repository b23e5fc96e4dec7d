"""Splitting a cell must not change what its code computes."""

from hypothesis import given, settings
from hypothesis import strategies as st

from course_tools.grading.reading.statements import statements

SOUND = [
    "x = x * 2 + 1",
    "if x % 3:\n    x += 1\nelse:\n    x += 5",
    "@staticmethod\ndef f(a=x):\n\n# A comment.\n    return a + 1\nx = f.__func__()",
    "x += len([\n1,\n2,\n])",
    "x += len('''\nx = (\n''')",
    "try:\n    1 / 0\nexcept ZeroDivisionError:\n    x += 7",
]
BROKEN = ["def g(:\n    return 1", "y = 1 +* 2", "print 'hello'", "for i in range(3)\n    y = i"]


def final_x(sources):
    names = {"x": 1}
    for source in sources:
        exec(source, names)
    return names["x"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(SOUND + BROKEN), max_size=8))
def test_a_broken_statement_takes_no_other_with_it(lines):
    found = statements("\n".join(lines))
    assert final_x(s.source for s in found if not s.is_broken) == final_x(
        line for line in lines if line in SOUND
    )
    assert sum(s.is_broken for s in found) == sum(line in BROKEN for line in lines)
