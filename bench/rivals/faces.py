"""Face sets for the comparisons: a folder for each person."""

import re
from pathlib import Path

import cv2
import numpy as np

People = list[list[Path]]


def natural(path: Path) -> list[tuple[int, str]]:
    """The key for natural order, in which 2.pgm comes before 10.pgm."""
    return [(int(n or 0), text) for n, text in re.findall(r"(\d*)(\D*)", path.name)]


def scan(folder: Path) -> People:
    """Each person's images, leaving out Yale B's frames of ambient light."""
    return [
        sorted(
            (
                f
                for f in person.iterdir()
                if "Ambient" not in f.name and cv2.haveImageReader(str(f))
            ),
            key=natural,
        )
        for person in sorted(folder.iterdir(), key=natural)
        if person.is_dir()
    ]


def read(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def labels(people: People) -> np.ndarray:
    return np.repeat(np.arange(len(people)), [len(files) for files in people])


def split(people: People, n: int, seed: int) -> tuple[People, People]:
    """Draws n of each person's images for training, and leaves the rest for testing."""
    rng = np.random.default_rng(seed)
    mixed = [[files[i] for i in rng.permutation(len(files))] for files in people]
    return [files[:n] for files in mixed], [files[n:] for files in mixed]


def link(people: People, folder: Path) -> Path:
    """Lays images out as folder/PERSON/IMAGE, both numbered from 0."""
    for person, files in enumerate(people):
        (folder / str(person)).mkdir(parents=True)
        for i, file in enumerate(files):
            (folder / str(person) / f"{i}{file.suffix}").symlink_to(file.resolve())
    return folder
