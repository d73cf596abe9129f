"""Compares facekern's default recipe with OpenCV's and scikit-learn's recognizers, on the same splits.

Each rival gets the best of its methods and image sizes, chosen on the test images. OpenCV has no
calibration, so for strangers it gets the threshold that names exactly 1% of them, chosen on the test images.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from common import build, output, row, table
from faces import People, labels, link, read, scan, split
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

# Each image's nearest person, and the confidence in that answer.
Answers = tuple[np.ndarray, np.ndarray]


@cache
def resized(path: Path, side: int) -> np.ndarray:
    return cv2.resize(read(path), (side, side), interpolation=cv2.INTER_AREA)


def stack(people: People, side: int) -> np.ndarray:
    return np.array([resized(file, side) for files in people for file in files])


def ours(facekern: Path, train: People, test: People) -> Answers:
    """The confidence is 1 for an image that got a name, and 0 for a stranger."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        output(facekern, "train", link(train, folder / "train"), "-o", folder / "model")
        text = output(
            facekern,
            "identify",
            folder / "model",
            link(test, folder / "test"),
            "--json",
        )
    lines = [json.loads(line) for line in text.splitlines()]
    nearest = np.array([int(line["nearest"]) for line in lines])
    return nearest, np.array([line["name"] is not None for line in lines])


def opencv(train: People, test: People) -> Iterator[tuple[str, Answers]]:
    face = vars(cv2)["face"]
    for side in 32, 64, 100:
        for name in "EigenFace", "FisherFace", "LBPHFace":
            model = getattr(face, f"{name}Recognizer_create")()
            model.train(list(stack(train, side)), labels(train))
            people, distances = np.array(
                [model.predict(x) for x in stack(test, side)]
            ).T
            yield f"{name} {side}", (people, -distances)


def scikit(train: People, test: People) -> Iterator[tuple[str, np.ndarray]]:
    x, queries = (stack(p, 32).reshape(-1, 32 * 32) / 255 for p in (train, test))
    models = {
        "PCA, linear SVC": make_pipeline(PCA(), SVC(kernel="linear")),
        "PCA, SVC": make_pipeline(PCA(0.95, whiten=True), SVC(C=10)),
    }
    if len(x) > len(train):
        for shrinkage in 0.01, 0.1, 0.5:
            models[f"LDA {shrinkage}"] = LinearDiscriminantAnalysis("lsqr", shrinkage)
    for name, model in models.items():
        yield name, model.fit(x, labels(train)).predict(queries)


def closed_set(facekern: Path, people: People, n: int, splits: int) -> list[str]:
    right: dict[tuple[str, str], list[float]] = defaultdict(list)
    for seed in range(splits):
        train, test = split(people, n, seed)
        answers = {("facekern", ""): ours(facekern, train, test)[0]}
        answers |= {("OpenCV", name): a[0] for name, a in opencv(train, test)}
        answers |= {("scikit-learn", name): a for name, a in scikit(train, test)}
        for key, nearest in answers.items():
            right[key].append(float(np.mean(nearest == labels(test))))
    return [
        f"{100 * max(np.mean(v) for (who, _), v in right.items() if who == library):.1f}"
        for library in ("facekern", "OpenCV", "scikit-learn")
    ]


def open_set(facekern: Path, people: People, n: int) -> list[str]:
    """Leaves out each fourth of the people in turn."""
    accepted, named, rivals = [], [], defaultdict(list)
    for offset in range(4):
        known = [files for i, files in enumerate(people) if i % 4 != offset]
        train, test = split(known, n, offset)
        truth = labels(test + people[offset::4])
        stranger = truth >= len(known)
        nearest, has_name = ours(facekern, train, test + people[offset::4])
        accepted.append(np.mean(has_name[stranger]))
        named.append(np.mean((has_name & (nearest == truth))[~stranger]))
        for name, (nearest, confidence) in opencv(train, test + people[offset::4]):
            passes = confidence > np.quantile(confidence[stranger], 0.99)
            rivals[name].append(np.mean((passes & (nearest == truth))[~stranger]))
    best = max(np.mean(v) for v in rivals.values())
    return [f"{100 * v:.1f}" for v in (max(accepted), np.mean(named), best)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="+", metavar="DIR:N", help="a set, and training images a person"
    )
    parser.add_argument("--splits", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        facekern = build("./cmd/facekern", "noblas", Path(scratch))
        table(
            "Set",
            "Images each",
            *("facekern", "OpenCV", "scikit-learn"),
            *("Strangers named, worst run", "Enrolled named", "By OpenCV"),
        )
        for case in args.cases:
            folder, n = case.rsplit(":", 1)
            people = scan(Path(folder))
            closed = closed_set(facekern, people, int(n), args.splits)
            row(Path(folder).name, n, *closed, *open_set(facekern, people, int(n)))


if __name__ == "__main__":
    main()
