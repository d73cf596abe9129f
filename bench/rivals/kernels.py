"""Times facekern's kernels beside NumPy, SciPy, scikit-learn and OpenCV, on the same generated data.

Cases are named as in package bench/workload, at any size: gabor/7x243x320, signs/400x40960-1000.
"""

import argparse
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import general
import numpy as np
from common import Inputs, Rivals, build, fastest, output, row, table
from scipy import fft, linalg, sparse
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestNeighbors

SHOTS = 10  # images to a person


def wavelets(scale: int, rows: int, cols: int) -> np.ndarray:
    """One scale's eight kernels, cut at four envelope widths or the image's size."""
    k = np.pi / 2 * 0.5 ** (scale / 2)
    width = np.pi / k
    y, x = (
        np.arange(-r, r + 1) for r in (min(int(4 * width), n - 1) for n in (rows, cols))
    )
    y, angle = y[:, None], np.pi / 8 * np.arange(8)[:, None, None]
    wave = np.exp(1j * k * (np.cos(angle) * x + np.sin(angle) * y))
    bell = np.exp(-(x * x + y * y) / (2 * width**2)) / width**2
    return (bell * (wave - np.exp(-(np.pi**2) / 2))).astype(np.complex64)


def gabor(inputs: Inputs, n: int, rows: int, cols: int) -> Rivals:
    images = inputs["x"].reshape(n, rows, cols).astype(np.float32)
    bank = [wavelets(scale, rows, cols) for scale in range(5)]
    reaches = [(k.shape[1] // 2, k.shape[2] // 2) for k in bank]
    spectra = [
        fft.fft2(k, (fft.next_fast_len(rows + top), fft.next_fast_len(cols + left)))
        for k, (top, left) in zip(bank, reaches, strict=True)
    ]
    planes = [(k.real.copy(), k.imag.copy()) for scale in bank for k in scale]

    def by_fft() -> None:
        features = np.empty((n, 5, 8, rows, cols), np.float32)
        for scale, (top, left) in enumerate(reaches):
            for first in range(0, n, 4):  # a few at a time stay in cache
                few = fft.fft2(images[first : first + 4], spectra[scale].shape[1:])
                full = fft.ifft2(
                    few[:, None] * spectra[scale], workers=-1, overwrite_x=True
                )
                kept = full[:, :, top : top + rows, left : left + cols]
                np.abs(kept, out=features[first : first + 4, scale])

    def by_filter() -> None:
        apply = partial(cv2.filter2D, ddepth=-1, borderType=cv2.BORDER_CONSTANT)
        for image in images:
            for real, imaginary in planes:
                cv2.magnitude(apply(image, kernel=real), apply(image, kernel=imaginary))

    return {"SciPy": by_fft, "OpenCV": by_filter}


def projection(inputs: Inputs, _: int, d: int, k: int) -> Rivals:
    """A dense product takes the same time whatever the entries are."""
    matrix = np.random.default_rng(0).standard_normal((k, d), np.float32)
    return {"NumPy": lambda: inputs["x"] @ matrix.T}


def very_sparse(inputs: Inputs, n: int, d: int, k: int) -> Rivals:
    matrix = sparse.random_array(
        (k, d), density=d**-0.5, format="csr", dtype=np.float32
    )
    return projection(inputs, n, d, k) | {"SciPy": lambda: inputs["x"] @ matrix.T}


def eigen(inputs: Inputs, _: int) -> Rivals:
    return {"SciPy, dsyevd": partial(linalg.eigh, inputs["a"], driver="evd")}


def pencil(inputs: Inputs, n: int, k: int) -> Rivals:
    solve = partial(linalg.eigh, inputs["a"], inputs["b"])
    return {
        "SciPy": partial(solve, subset_by_index=(n - k, n - 1)),
        "SciPy, all": solve,
    }


def pca(inputs: Inputs, n: int, d: int, k: int) -> Rivals:
    x = inputs["x"]
    if n > d:
        return {"scikit-learn": lambda: PCA(k, svd_solver="covariance_eigh").fit(x)}
    return {
        "scikit-learn": lambda: PCA(k, svd_solver="full").fit(x),
        "OpenCV": lambda: cv2.PCACompute(x, np.empty(0), maxComponents=k),
    }


def lda(inputs: Inputs, n: int, d: int) -> Rivals:
    models = {"scikit-learn": LinearDiscriminantAnalysis()}
    if n > d:
        models["scikit-learn, eigen"] = LinearDiscriminantAnalysis("eigen", 0.1)
    people = np.arange(n) // SHOTS
    return {name: partial(m.fit, inputs["x"], people) for name, m in models.items()}


def ldalpp(inputs: Inputs, n: int, rows: int, cols: int, k: int) -> Rivals:
    """No library has the method, so the rival is a script that is linear in n, like ours."""
    people = inputs["x"].reshape(n // SHOTS, SHOTS, rows, cols)

    def left_scatter(images: np.ndarray) -> np.ndarray:
        side_by_side = np.moveaxis(images, -2, 0).reshape(rows, -1)
        return side_by_side @ side_by_side.T

    def fit() -> None:
        centres = people.mean(axis=1)
        between = SHOTS * left_scatter(centres - centres.mean(axis=0))
        within = left_scatter(people - centres[:, None])
        left = linalg.eigh(between, within)[1][:, -k:]
        reduced = (left / linalg.norm(left, axis=0)).T @ people
        flat = reduced.reshape(len(people), SHOTS, -1)
        dots = flat @ flat.swapaxes(1, 2)
        own = dots.diagonal(axis1=1, axis2=2)
        squares = own[:, :, None] + own[:, None, :] - 2 * dots
        weights = np.exp(-squares / (2 * squares.mean())) - np.eye(SHOTS)
        stacked = reduced.reshape(-1, cols).T
        degrees = stacked @ (weights.sum(axis=2)[..., None] * flat).reshape(-1, cols)
        linalg.eigh(degrees - stacked @ (weights @ flat).reshape(-1, cols), degrees)

    return {"NumPy": fit}


def nearest(inputs: Inputs, *_: int) -> Rivals:
    search = NearestNeighbors(n_neighbors=1, algorithm="brute").fit(inputs["x"])
    return {"scikit-learn": partial(search.kneighbors, inputs["queries"])}


KINDS: dict[str, Callable[..., Rivals]] = {
    "gabor": gabor,
    "signs": projection,
    "ternary": projection,
    "gaussian": projection,
    "very-sparse": very_sparse,
    "eigen": eigen,
    "pencil": pencil,
    "pca": pca,
    "lda": lda,
    "ldalpp": ldalpp,
    "nearest": nearest,
    **general.KINDS,
}

# A case that ends in @digits runs on scikit-learn's digits in place of generated samples.
DIGITS = [f"ica/1797x64-{k}@digits" for k in (10, 20, 30, 61)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="the default is the headline cases")
    parser.add_argument("--odd", action="store_true", help="run the awkward sizes")
    parser.add_argument("--tags", default="", help="Go build tags")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ours = build("./bench/rivals/ours", args.tags, Path(scratch))
        table("Case", "facekern, ms", "Fastest rival", "Its time, ms", "Ratio")
        listed = output(ours, f"-odd={args.odd}").split() + ([] if args.odd else DIGITS)
        for case in args.cases or listed:
            with tempfile.TemporaryDirectory() as folder:
                if case.endswith("@digits"):
                    np.save(Path(folder, "given.npy"), load_digits().data)
                our_time = float(output(ours, case.removesuffix("@digits"), folder))
                inputs = {f.stem: np.load(f) for f in Path(folder).iterdir()}
            kind, sizes = case.split("/")
            rivals = KINDS[kind](inputs, *map(int, re.findall(r"\d+", sizes)))
            time, name = min((fastest(work), name) for name, work in rivals.items())
            ratio = f"{time / our_time:.1f}×"
            row(case, f"{our_time * 1e3:.3g}", name, f"{time * 1e3:.3g}", ratio)


if __name__ == "__main__":
    main()
