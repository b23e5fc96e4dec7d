"""What `course problems` tells an instructor who has changed a set."""


def test_the_command_says_what_happened_to_the_total(toy, course):
    def said():
        return course("problems", "--course", toy.root).stdout

    definition = (
        "from lecture_code.problems import ProblemSet, Question\n"
        "ITEMS = [Question('first', 'First', 'core', 10, 'Prove it.')]\n"
        "SET = ProblemSet('mine', 'Mine', 'Hello.', tuple(ITEMS))\n"
    )
    toy.write("exercises/sets/mine.py", definition)
    assert said() == "mine: 10 points, new. To release it, list exercises/mine in _toc.yml.\n"
    assert said() == "mine: 10 points, unchanged.\n"
    toy.edit("exercises/sets/mine.py", "Hello.", "Hello again.")
    assert said() == "mine: 10 points as before, rewritten.\n"
    toy.edit(
        "exercises/sets/mine.py", "it.')]", "it.'), Question('next', 'Next', 'core', 5, 'So.')]"
    )
    assert said().startswith("mine: 15 points, where it had 10.")


def test_a_slip_in_a_set_stops_every_command_that_would_use_it(toy, course):
    toy.write(
        "exercises/sets/set.py",
        "from lecture_code.problems import ProblemSet\nSET = ProblemSet('first', 'A', 'B', ())\n",
    )
    toy.write("exercises/first.ipynb", "The original's.")
    toy.edit("exercises/set.ipynb", "# Set", "# A copy")
    for command in (
        ["problems"],
        ["build"],
        ["gradescope", "set"],
        ["grade", "set", "a", "--out=b"],
    ):
        result = course(*command, cwd=toy.root)
        assert result.returncode == 1
        assert result.stderr.endswith(
            "set.py: the set is named 'first'. Give it its file's name, 'set'.\n"
        )
    assert (toy.root / "exercises/first.ipynb").read_text() == "The original's."
