"""Times a whole job beside OpenCV: train on half of each person's images, and identify the other half.

facekern runs as two processes with a model file between them. OpenCV runs as one and writes no file.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from common import build, fastest, output, row, table
from faces import link, read, scan


def opencv_job(method: str, train: Path, test: Path) -> None:
    """Prints its time without Python's start and imports."""
    start = time.perf_counter()
    files = sorted(train.glob("*/*"))
    model = getattr(vars(cv2)["face"], f"{method}Recognizer_create")()
    model.train([read(f) for f in files], np.array([int(f.parent.name) for f in files]))
    for file in test.glob("*/*"):
        model.predict(read(file))
    print(time.perf_counter() - start)


def facekern_job(facekern: Path, train: Path, test: Path) -> None:
    output(facekern, "train", train, "-o", train.parent / "model")
    output(facekern, "identify", train.parent / "model", test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path, help="a folder of images of one size")
    parser.add_argument("--opencv", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.opencv:
        opencv_job(args.opencv, args.faces / "train", args.faces / "test")
        return
    people = scan(args.faces)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        train = link([files[: len(files) // 2] for files in people], folder / "train")
        test = link([files[len(files) // 2 :] for files in people], folder / "test")
        table("Job", "Whole processes, s", "Without starting Python, s")
        for tags in "", "noblas":
            facekern = build("./cmd/facekern", tags, folder)
            seconds = fastest(partial(facekern_job, facekern, train, test))
            row(f"facekern, {tags or 'OpenBLAS'}", f"{seconds:.3f}", "")
        for method in "LBPHFace", "FisherFace", "EigenFace":
            job = partial(output, sys.executable, __file__, folder, "--opencv", method)
            inside = min(float(job()) for _ in range(3))
            row(f"OpenCV {method}", f"{fastest(job):.3f}", f"{inside:.3f}")


if __name__ == "__main__":
    main()
