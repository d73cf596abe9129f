"""Compares facekern's ICA with scikit-learn's FastICA in time and in separation.

Separation is the mutual information left among the sources, up to a constant, from an entropy estimator
that neither method optimises. Lower is better. Both times include PCA, and facekern's is a whole process.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import build, fastest, output, row, table
from faces import read, scan
from scipy.stats import differential_entropy
from sklearn.decomposition import PCA, FastICA


def information(sources: np.ndarray) -> str:
    """The mutual information among the columns of sources, up to a constant."""
    entropies = differential_entropy(sources / sources.std(axis=0)).sum()
    return f"{entropies - np.linalg.slogdet(np.corrcoef(sources.T))[1] / 2:.1f}"


def fast_ica(x: np.ndarray, k: int, of_pixels: bool) -> np.ndarray:
    """Takes its PCA from the Gram matrix, which is many times faster here than scikit-learn's."""
    centred = x - x.mean(axis=0)
    values, vectors = np.linalg.eigh(centred @ centred.T)
    signals = vectors[:, -k:] * np.sqrt(values[-k:])
    if of_pixels:
        signals = centred.T @ (signals / values[-k:])
    solver = FastICA(max_iter=2000, random_state=0)
    return solver.fit_transform(signals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path, help="a folder of images of one size")
    parser.add_argument("--components", type=int, default=100)
    args = parser.parse_args()
    images = np.array([read(f) for files in scan(args.faces) for f in files])
    x, k = images.reshape(len(images), -1).astype(float), args.components
    pca = PCA(k, svd_solver="full").fit(x)
    table(
        "Architecture",
        "PCA alone leaves",
        *("FastICA, s", "leaves", "facekern, s", "leaves"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        facekern = build("./cmd/facekern", "noblas", folder)
        np.save(folder / "x.npy", images)
        for name, method in ("I", "ica"), ("II", "ica2"):
            theirs = partial(fast_ica, x, k, name == "I")
            ours = partial(
                output,
                *(facekern, "transform", folder / "x.npy", "-o", folder / "y.npy"),
                *("--method", method, "--dims", str(k)),
            )
            our_time = fastest(ours)
            start, sources = pca.transform(x), np.load(folder / "y.npy").astype(float)
            if name == "I":  # the features are coefficients on the source images
                start = pca.components_.T
                sources = np.linalg.lstsq(sources, x - pca.mean_)[0].T
            row(
                name,
                information(start),
                *(f"{fastest(theirs):.3f}", information(theirs())),
                *(f"{our_time:.3f}", information(sources)),
            )


if __name__ == "__main__":
    main()
