"""Times facekern's kernels beside the usual library calls and the strongest rivals, on the same generated data.

The first rival of each case is the usual call. Cases are named as in package bench/workload, at any
size: gabor/7x243x320, signs/400x40960-1000.
"""

import argparse
import os
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import faiss
import general
import numpy as np
import pyfftw
from common import Inputs, Rivals, build, fastest, output, row, table
from scipy import fft, linalg, sparse
from scipy.sparse.linalg import eigsh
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
    envelope = np.exp(-(x * x + y * y) / (2 * width**2)) / width**2
    return (envelope * (wave - np.exp(-(np.pi**2) / 2))).astype(np.complex64)


def by_fftw(
    images: np.ndarray, spectra: list[np.ndarray], reaches: list[tuple[int, int]]
) -> Callable[[], None]:
    """Measures its plans first, and then allocates only the result."""
    n, rows, cols = images.shape
    batch = 4 if n % 4 == 0 else 1

    def plan(shape: tuple[int, ...], direction: str) -> pyfftw.FFTW:
        source, target = (pyfftw.empty_aligned(shape, np.complex64) for _ in range(2))
        threads = os.cpu_count() if source.size > 50_000 else 1
        made = pyfftw.FFTW(
            source, target, (2, 3), direction, threads=threads, planning_timelimit=2
        )
        source.fill(0)
        return made

    forwards = [plan((batch, 1, *s.shape[1:]), "FFTW_FORWARD") for s in spectra]
    inverses = [plan((batch, *s.shape), "FFTW_BACKWARD") for s in spectra]
    gains = [s / s[0].size for s in spectra]

    def run() -> None:
        features = np.empty((n, 5, 8, rows, cols), np.float32)
        for first in range(0, n, batch):
            for scale, (top, left) in enumerate(reaches):
                forward, inverse = forwards[scale], inverses[scale]
                forward.input_array[:, 0, :rows, :cols] = images[first : first + batch]
                forward.execute()
                np.multiply(forward.output_array, gains[scale], out=inverse.input_array)
                inverse.execute()
                kept = inverse.output_array[..., top : top + rows, left : left + cols]
                np.abs(kept, out=features[first : first + batch, scale])

    return run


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
                transformed = fft.fft2(
                    images[first : first + 4], spectra[scale].shape[1:]
                )
                full = fft.ifft2(
                    transformed[:, None] * spectra[scale], workers=-1, overwrite_x=True
                )
                kept = full[:, :, top : top + rows, left : left + cols]
                np.abs(kept, out=features[first : first + 4, scale])

    def by_filter() -> None:
        apply = partial(cv2.filter2D, ddepth=-1, borderType=cv2.BORDER_CONSTANT)
        for image in images:
            for real, imaginary in planes:
                cv2.magnitude(apply(image, kernel=real), apply(image, kernel=imaginary))

    return {
        "SciPy": by_fft,
        "OpenCV": by_filter,
        "FFTW": by_fftw(images, spectra, reaches),
    }


def projection(inputs: Inputs, _: int, d: int, k: int) -> Rivals:
    """A dense product takes the same time whatever the entries are."""
    matrix = np.random.default_rng(0).standard_normal((k, d), inputs["x"].dtype)
    return {"NumPy": lambda: inputs["x"] @ matrix.T}


def very_sparse(inputs: Inputs, n: int, d: int, k: int) -> Rivals:
    matrix = sparse.random_array(
        (k, d), density=d**-0.5, format="csr", dtype=np.float32
    )
    return projection(inputs, n, d, k) | {"SciPy": lambda: inputs["x"] @ matrix.T}


def eigen(inputs: Inputs, _: int) -> Rivals:
    return {"SciPy, dsyevd": partial(linalg.eigh, inputs["a"], driver="evd")}


def eigenpairs(largest: bool, inputs: Inputs, n: int, k: int) -> Rivals:
    """Solves a generalized eigenproblem, or an ordinary one where there is no b."""
    a, b = inputs["a"], inputs.get("b")
    every = partial(linalg.eigh, a, b, driver="evd" if b is None else "gvd")
    if k == n:
        return {"SciPy": every}
    wanted = (n - k, n - 1) if largest else (0, k - 1)
    rivals: Rivals = {
        "SciPy": partial(linalg.eigh, a, b, subset_by_index=wanted),
        "SciPy, all": every,
    }
    if n > max(100, 8 * k):  # shift and invert finds the smallest pairs
        shift = None if largest else 0
        which = "LA" if largest else "LM"
        rivals["ARPACK"] = partial(eigsh, a, k, b, sigma=shift, which=which)
    return rivals


def pca(inputs: Inputs, n: int, d: int, k: int) -> Rivals:
    x = inputs["x"]

    def script() -> None:
        centred = x - x.mean(axis=0)
        side = centred.T if n > d else centred
        order = len(side)
        wanted = (order - k, order - 1) if 4 * k < order else None
        values, vectors = linalg.eigh(
            side @ side.T, subset_by_index=wanted, driver="evr" if wanted else "evd"
        )
        if n <= d:
            np.matmul((vectors[:, -k:] * abs(values[-k:]) ** -0.5).T, centred)

    solver = "covariance_eigh" if n > d else "full"
    rivals: Rivals = {
        "scikit-learn": lambda: PCA(k, svd_solver=solver).fit(x),
        "NumPy script": script,
    }
    if n <= d:
        rivals["OpenCV"] = lambda: cv2.PCACompute(x, np.empty(0), maxComponents=k)
    return rivals


def lda(inputs: Inputs, n: int, d: int) -> Rivals:
    x, people = inputs["x"], np.arange(n) // SHOTS

    def script() -> None:
        """A ridge that is a multiple of I, by Woodbury's identity on wide data."""
        whole = x[: n // SHOTS * SHOTS].reshape(-1, SHOTS, d)
        centres = whole.mean(axis=1)
        deviations = (whole - centres[:, None]).reshape(-1, d)
        centres -= centres.mean(axis=0)
        side = deviations.T if n > d else deviations
        scatter = side @ side.T
        scatter.flat[:: len(side) + 1] += 0.1 * scatter.trace() / len(side)
        solve = partial(linalg.solve, assume_a="pos", check_finite=False)
        if n > d:
            factor = linalg.cho_factor(scatter, overwrite_a=True, check_finite=False)
            whitened = linalg.cho_solve(factor, centres.T, check_finite=False).T
        else:
            whitened = centres - solve(scatter, side @ centres.T).T @ side
        np.matmul(linalg.eigh(whitened @ centres.T)[1].T, whitened)

    usual = LinearDiscriminantAnalysis()
    return {"scikit-learn": partial(usual.fit, x, people), "NumPy script": script}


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


def nearest(inputs: Inputs, queries: int, _: int, d: int, k: int = 1) -> Rivals:
    """FAISS and the script answer in float32, so they may be wrong where ours is exact."""
    usual = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(inputs["x"])
    gallery, probes = (inputs[name].astype(np.float32) for name in ("x", "queries"))
    flat, half_norms = faiss.IndexFlatL2(d), np.einsum("ij,ij->i", gallery, gallery) / 2
    flat.add(gallery)

    def script() -> np.ndarray:
        ranks = half_norms - probes @ gallery.T
        return np.argpartition(ranks, k)[:, :k] if k > 1 else ranks.argmin(axis=1)

    rivals: Rivals = {
        "scikit-learn": partial(usual.kneighbors, inputs["queries"]),
        "FAISS": partial(flat.search, probes, k),
    }
    return rivals | ({"NumPy script": script} if queries < 100 else {})


KINDS: dict[str, Callable[..., Rivals]] = {
    "gabor": gabor,
    "signs": projection,
    "ternary": projection,
    "gaussian": projection,
    "very-sparse": very_sparse,
    "eigen": eigen,
    "signs64": projection,
    "ternary64": projection,
    "noise": partial(eigenpairs, True),
    "pencil": partial(eigenpairs, True),
    "full-pencil": partial(eigenpairs, True),
    "least-pencil": partial(eigenpairs, False),
    "embeddings": nearest,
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
        table(
            "Case",
            "facekern, ms",
            "Fastest rival",
            "Its time, ms",
            "Ratio",
            "Usual call",
            "Ratio",
        )
        listed = output(ours, f"-odd={args.odd}").split() + ([] if args.odd else DIGITS)
        for case in args.cases or listed:
            with tempfile.TemporaryDirectory() as folder:
                if case.endswith("@digits"):
                    np.save(Path(folder, "given.npy"), load_digits().data)
                our_time = float(output(ours, case.removesuffix("@digits"), folder))
                inputs = {f.stem: np.load(f) for f in Path(folder).iterdir()}
            kind, sizes = case.split("/")
            rivals = KINDS[kind](inputs, *map(int, re.findall(r"\d+", sizes)))
            times = {name: fastest(work) for name, work in rivals.items()}
            usual, best = next(iter(times)), min(times, key=times.__getitem__)
            ratios = [f"{times[name] / our_time:.1f}×" for name in (best, usual)]
            in_ms = [f"{time * 1e3:.3g}" for time in (our_time, times[best])]
            row(case, in_ms[0], best, in_ms[1], ratios[0], usual, ratios[1])


if __name__ == "__main__":
    main()
