"""The rivals of kernels.py for data other than faces."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from common import Inputs, Rivals
from scipy import linalg, sparse
from scipy.spatial import KDTree
from sklearn.decomposition import PCA, FastICA
from sklearn.manifold import spectral_embedding
from sklearn.neighbors import kneighbors_graph
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

warnings.filterwarnings("ignore", module="sklearn")


def from_entries(entries: np.ndarray, rows: int, cols: int) -> sparse.csr_array:
    places = entries[:, :2].T.astype(np.int32)
    return sparse.csr_array((entries[:, 2], tuple(places)), (rows, cols))


def graph(inputs: Inputs, _: int, d: int, k: int) -> Rivals:
    x = inputs["x"]
    rivals: Rivals = {"scikit-learn": partial(kneighbors_graph, x, k, n_jobs=-1)}
    if d < 16:
        rivals["SciPy, KDTree"] = lambda: KDTree(x).query(x, k + 1, workers=-1)
    return rivals


def eigenmap(inputs: Inputs, n: int, _: int, k: int) -> Rivals:
    weights = from_entries(inputs["edges"], n, n)
    embed = partial(spectral_embedding, weights, n_components=k - 1, random_state=0)
    return {
        f"scikit-learn, {solver}": partial(embed, eigen_solver=solver)
        for solver in ("arpack", "lobpcg")
    }


def lpp(inputs: Inputs, n: int, d: int, classes: int) -> Rivals:
    """No library has LPP, so the rival is a script that joins groups of 32, like ours."""
    rng = np.random.default_rng(0)

    def fit() -> None:
        members = (rng.permutation(np.arange(c, n, classes)) for c in range(classes))
        order = np.concatenate([m[: len(m) // 32 * 32] for m in members])
        groups = inputs["x"][order].reshape(-1, 32, d)
        dots = groups @ groups.swapaxes(1, 2)
        own = dots.diagonal(axis1=1, axis2=2)
        squares = own[:, :, None] + own[:, None, :] - 2 * dots
        weights = np.exp(-squares / (2 * squares.mean())) - np.eye(32)
        x = groups.reshape(-1, d)
        degrees = x.T @ (weights.sum(axis=2).reshape(-1, 1) * x)
        linalg.eigh(degrees - x.T @ (weights @ groups).reshape(-1, d), degrees)

    return {"NumPy": fit}


def csr_projection(
    density: float | str | None, inputs: Inputs, n: int, d: int, k: int, _: int
) -> Rivals:
    """The rivals work in float32, and only their products are timed."""
    x = from_entries(inputs["entries"], n, d).astype(np.float32)
    if density is None:
        model = GaussianRandomProjection(k).fit(x)
        matrix = model.components_.T.copy()
    else:
        model = SparseRandomProjection(k, density=density, dense_output=True).fit(x)
        matrix = sparse.csr_array(model.components_.T)
        if density != "auto":
            matrix = matrix.toarray()
    return {"scikit-learn": partial(model.transform, x), "SciPy": lambda: x @ matrix}


def csr_pca(inputs: Inputs, n: int, d: int, k: int, _: int) -> Rivals:
    x = from_entries(inputs["entries"], n, d)
    return {"scikit-learn, arpack": lambda: PCA(k).fit(x)}


def few_components(inputs: Inputs, _n: int, _d: int, k: int) -> Rivals:
    """The randomized solver, which is the default, is the only one that is not exact."""
    return {
        f"scikit-learn, {solver}": partial(PCA(k, svd_solver=solver).fit, inputs["x"])
        for solver in ("randomized", "arpack")
    }


def ica(inputs: Inputs, _n: int, _d: int, k: int) -> Rivals:
    x, white = inputs["x"], PCA(k, whiten=True, svd_solver="covariance_eigh")
    unmix = FastICA(whiten=False, random_state=0)
    return {
        "FastICA": partial(FastICA(k, random_state=0).fit, x),
        "PCA, FastICA": lambda: unmix.fit(white.fit_transform(x)),
    }


def fitted(d: int, k: int) -> PCA:
    return PCA(k).fit(np.random.default_rng(0).standard_normal((2 * k + 1, d)))


def transform(inputs: Inputs, _: int, d: int, k: int) -> Rivals:
    return {"scikit-learn": partial(fitted(d, k).transform, inputs["x"])}


def reconstruct(inputs: Inputs, _: int, d: int, k: int) -> Rivals:
    return {"scikit-learn": partial(fitted(d, k).inverse_transform, inputs["scores"])}


KINDS: dict[str, Callable[..., Rivals]] = {
    "graph": graph,
    "eigenmap": eigenmap,
    "lpp": lpp,
    "csr-signs": partial(csr_projection, 1.0),
    "csr-ternary": partial(csr_projection, 1 / 3),
    "csr-very-sparse": partial(csr_projection, "auto"),
    "csr-gaussian": partial(csr_projection, None),
    "csr-pca": csr_pca,
    "pca-decaying": few_components,
    "pca-noise": few_components,
    "ica": ica,
    "transform": transform,
    "reconstruct": reconstruct,
}
