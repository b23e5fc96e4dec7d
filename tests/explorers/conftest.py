import os
from pathlib import Path

import pytest

from course_tools.explorers import frames


@pytest.fixture(scope="session")
def frames_folder():
    """Where the build of the site keeps the frames of today's code."""
    site = Path(os.environ.get("COURSE_SITE") or Path(__file__).parents[2] / "_build/html")
    return site.with_name(".explorers") / frames.version()
