"""Compares Weka's NaiveBayes with facekern's, on the same features and the same splits.

Each reduction is fitted to the training images by facekern, and both classifiers get its output.
Needs Java and Weka, which Debian's package weka provides.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
from common import build, output, row, table
from faces import People, labels, link, scan, split

REDUCTIONS = {
    "LDA": ("--method", "lda"),
    "RP 1000": ("--method", "rp", "--dims", "1000"),
}
PARTS = "train", "test"


def reduce(facekern: Path, folder: Path, recipe: list[str]) -> None:
    """Turns the images in train/ and test/ into train.npy and test.npy, with their labels."""
    model = folder / "reduction"
    output(facekern, "train", folder / "train", "-o", model, *recipe)
    for part in PARTS:
        array = folder / f"{part}.npy"
        output(facekern, "transform", folder / part, "-o", array, "--model", model)


def our_predictions(facekern: Path, folder: Path) -> list[int]:
    model, recipe = folder / "bayes", ("--method", "none", "--classifier", "bayes")
    output(facekern, "train", folder / "train.npy", "-o", model, *recipe)
    text = output(facekern, "identify", model, folder / "test.npy", "--json")
    return [int(json.loads(line)["nearest"]) for line in text.splitlines()]


def write_arff(array: Path, classes: int) -> Path:
    """Writes an array and its labels in Weka's format, with no loss of precision."""
    x, people = np.load(array), np.load(array.with_suffix(".labels.npy"))
    lines = ["@relation faces"]
    lines += [f"@attribute x{j} numeric" for j in range(x.shape[1])]
    lines += ["@attribute person {" + ",".join(map(str, range(classes))) + "}", "@data"]
    for sample, person in zip(x.tolist(), people, strict=True):
        lines.append(",".join([*map(repr, sample), person]))
    arff = array.with_suffix(".arff")
    arff.write_text("\n".join(lines) + "\n")
    return arff


def weka_predictions(jar: Path, folder: Path, classes: int) -> list[int]:
    train, test = (write_arff(folder / f"{part}.npy", classes) for part in PARTS)
    text = output(
        *("java", "-cp", jar, "weka.classifiers.bayes.NaiveBayes"),
        *("-t", train, "-T", test, "-p", "0"),
    )
    # A line has the sample's number, then its true and predicted classes as INDEX:LABEL.
    found = re.findall(r"^ *\d+ +\d+:\d+ +\d+:(\d+)", text, re.MULTILINE)
    return [int(label) for label in found]


def accuracies(
    facekern: Path, jar: Path, train: People, test: People, recipe: list[str]
) -> list[float]:
    """Our percentage of right answers on one split, and Weka's."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        link(train, folder / "train")
        link(test, folder / "test")
        reduce(facekern, folder, recipe)
        ours = our_predictions(facekern, folder)
        theirs = weka_predictions(jar, folder, len(train))
    return [100 * float(np.mean(labels(test) == p)) for p in (ours, theirs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path, help="a folder for each person")
    parser.add_argument("--train", type=int, default=5, help="images a person")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--jar", type=Path, default=Path("/usr/share/java/weka.jar"))
    args = parser.parse_args()
    if not args.jar.is_file():
        parser.error(f"{args.jar} is missing; install Weka, or give its path as --jar")
    people = scan(args.faces)
    with tempfile.TemporaryDirectory() as scratch:
        facekern = build("./cmd/facekern", "noblas", Path(scratch))
        table("Features", "Reduction", "facekern", "Weka", "Weka, by split")
        for features in "pixels", "gabor":
            for name, method in REDUCTIONS.items():
                results = []
                for seed in range(args.splits):
                    train, test = split(people, args.train, seed)
                    recipe = ["--features", features, *method, "--seed", str(seed)]
                    results.append(accuracies(facekern, args.jar, train, test, recipe))
                ours, theirs = np.array(results).T
                means = [
                    f"{a.mean():.1f} ± {a.std(ddof=1):.1f}" for a in (ours, theirs)
                ]
                row(features, name, *means, " ".join(f"{a:.1f}" for a in theirs))


if __name__ == "__main__":
    main()
