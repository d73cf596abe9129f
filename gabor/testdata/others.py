"""Writes others.json: a few of OpenCV's and scikit-image's Gabor kernels, with their settings."""

import json
from pathlib import Path

import cv2
import numpy as np
from skimage.filters import gabor_kernel

REACH = 4


def middle(kernel: np.ndarray) -> list[float]:
    y, x = (side // 2 for side in kernel.shape)
    square = kernel[y - REACH : y + REACH + 1, x - REACH : x + REACH + 1]
    return [round(float(value), 9) for value in square.ravel()]


def opencv(sigma: float, theta: float, lambd: float, gamma: float) -> dict[str, object]:
    size = (2 * REACH + 1,) * 2
    real, imaginary = (
        cv2.getGaborKernel(size, sigma, theta, lambd, gamma, psi, cv2.CV_64F)
        for psi in (0, np.pi / 2)
    )
    return {
        "settings": [sigma, theta, lambd, gamma],
        "real": middle(real),
        "imaginary": middle(imaginary),
    }


def skimage(
    frequency: float, theta: float, sigma_x: float, sigma_y: float
) -> dict[str, object]:
    kernel = gabor_kernel(frequency, theta, sigma_x=sigma_x, sigma_y=sigma_y, n_stds=5)
    return {
        "settings": [frequency, theta, sigma_x, sigma_y],
        "real": middle(kernel.real),
        "imaginary": middle(kernel.imag),
    }


kernels = {
    "opencv": [opencv(4, 0.7, 10, 0.5), opencv(1.5, 2.5, 3.3, 1)],
    "skimage": [skimage(0.2, 0.4, 2, 3.5), skimage(0.11, -1.9, 3, 1.5)],
}
Path(__file__).with_name("others.json").write_text(json.dumps(kernels) + "\n")
