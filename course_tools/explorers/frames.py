"""Draw every state of some explorers into a folder, on all cores, unless they are there already."""

import hashlib
import json
import multiprocessing
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import matplotlib
from PIL import Image

from course_tools.files import digest, library_folders, write_whole
from lecture_code import explore
from lecture_code.explore import stills

MOST_IMAGES = 300  # states × panels, for one explorer
FEW_STATES = 60  # are drawn in less time than it takes to start other processes


def version() -> str:
    """A hash of all the code that can change a frame."""
    return digest(*library_folders(), Path(__file__)) + matplotlib.__version__


def load(name: str, folder: Path) -> list[dict[str, Any]]:
    """An explorer's frames, in the order of its states."""
    return json.loads((folder / f"{name}.json").read_bytes())


def draw_missing(names: Iterable[str], folder: Path) -> None:
    """Draw those of these explorers whose frames are not in the folder yet."""
    missing = [name for name in sorted(names) if not (folder / f"{name}.json").exists()]
    states = {name: len(getattr(explore, name)) for name in missing}
    missing.sort(key=lambda name: -states[name])  # so that no long one is left to the end
    folder.mkdir(parents=True, exist_ok=True)
    # Spawned, because a forked copy of a process that has run kernels can hang on their locks.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        each = pool.map if sum(states.values()) > FEW_STATES else map
        list(each(_save, missing, [folder] * len(missing)))


def _save(name: str, folder: Path) -> None:
    frames = list(draw(getattr(explore, name), folder))
    if any(frame["sizes"] != frames[0]["sizes"] for frame in frames):
        raise ValueError(f"{name} must draw panels of the same sizes in every state")
    write_whole(folder / f"{name}.json", json.dumps(frames).encode())


def draw(explorer: explore.Explorer, folder: Path) -> Iterator[dict[str, Any]]:
    """Draw every state into the folder, and give what the page needs to know of each."""
    name = explorer.name
    for state in explorer.states():
        try:
            frame = explorer.frame(state)
        except Exception as error:
            raise RuntimeError(f"{name} fails at {explorer.settings(state)}: {error!r}") from error
        if len(explorer) * len(frame.pictures) > MOST_IMAGES:
            raise ValueError(
                f"{name} has {len(explorer):,} states, but states × panels may be at most "
                f"{MOST_IMAGES}: give its controls fewer stops"
            )
        yield {
            "files": [_store(picture, folder) for picture in frame.pictures],
            "sizes": [picture.size for picture in frame.pictures],
            "smallest_font": min(picture.info["smallest_font"] for picture in frame.pictures),
            "alts": frame.alts,
            "readout": frame.readout,
            "success": frame.success,
        }


def _store(picture: Image.Image, folder: Path) -> str:
    """Name a picture by its pixels, so that equal ones are encoded, kept and fetched once."""
    path = folder / f"{hashlib.sha1(picture.tobytes()).hexdigest()[:16]}.webp"
    if not path.exists():
        write_whole(path, stills.encode(picture, "webp", quality=88, method=0))
    return path.name
