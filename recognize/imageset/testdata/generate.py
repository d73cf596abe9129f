"""Writes the fixtures that Go cannot encode, and Pillow's answers for resizing.

Run it in this folder, with libjpeg's cjpeg and libtiff's tiffcp on the PATH.
face.png is a generated face, 112x92.
"""

import itertools
import struct
import subprocess
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

face = Image.open("face.png")
for name, size, resample in [
    ("nearest-56x48", (48, 56), Image.NEAREST),
    ("bilinear-32x32", (32, 32), Image.BILINEAR),
    ("bilinear-120x10", (10, 120), Image.BILINEAR),
]:
    with open(f"{name}.f32", "wb") as out:
        out.write(face.convert("F").resize(size, resample).tobytes())

colour = ImageOps.colorize(face.resize((23, 28)), "#100800", "#fffff0", "#c08060")
grey = colour.convert("L")
grey.save("small.png")
colour.save("lossy-progressive.jpg", quality=98, progressive=True)
colour.save(
    "lossy-progressive-restarts.jpg",
    quality=98,
    progressive=True,
    restart_marker_blocks=1,
)
grey.convert("1").save("bilevel-raw.tif")
grey.convert("1").save("bilevel-group4.tif", compression="group4")
colour.convert("CMYK").save("lossy-cmyk.jpg", quality=98)
colour.save("lossy.webp", quality=100)
colour.save("exact.webp", lossless=True)
colour.save("exact-lzw.tif", compression="tiff_lzw")
grey.save("exact-white-is-zero.tif", tiffinfo={262: 0})
grey.convert("P").save("exact-palette.tif", compression="tiff_lzw")

cutout = colour.convert("RGBA")
cutout.paste((0, 0, 0, 0), (0, 0, 23, 8))
cutout.save("cutout.webp", quality=100)
cutout.convert("LA").save("cutout.tif", compression="tiff_lzw", tiffinfo={317: 2})
colour.convert("CMYK").save("exact-cmyk.tif", compression="tiff_lzw")
colour.save(
    "unsupported-animated.webp", save_all=True, append_images=[ImageOps.invert(colour)]
)

T = Image.Transpose
stored = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}
for orientation, turn in stored.items():
    exif = Image.Exif()
    exif[0x0112] = orientation
    turned = grey.transpose(turn)
    turned.save(f"exact-exif{orientation}.png", exif=exif)
    assert (
        ImageOps.exif_transpose(Image.open(f"exact-exif{orientation}.png")).tobytes()
        == grey.tobytes()
    )
    if orientation == 6:
        turned.save("lossy-exif6.jpg", exif=exif, quality=98)
        turned.save("exact-exif6.tif", exif=exif)
        turned.save("exact-exif6.webp", exif=exif, lossless=True)

levels, bgr = np.asarray(grey), np.asarray(colour)[..., ::-1]
cv2.imwrite("cutout-opencv.tif", np.asarray(cutout)[..., [2, 1, 0, 3]])
cv2.imwrite("cutout-opencv.bmp", np.asarray(cutout)[..., [2, 1, 0, 3]])
cv2.imwrite("exact-16-bits.tif", bgr.astype("u2") * 257)
cv2.imwrite("exact-double.tif", levels / 255)
cv2.imwrite("exact-signed.tif", levels.astype("i2"))
cv2.imwrite("unsupported-negative.tif", levels.astype("f4") / 128 - 1)
grey.convert("F").save("exact-float.tif", compression="tiff_lzw", tiffinfo={317: 3})
grey.convert("I").save("exact-32-bits.tif", compression="tiff_lzw", tiffinfo={317: 2})
grey.save("exact-big.tif", big_tiff=True)
grey.save("exact-packbits.tif", compression="packbits")
grey.save("unsupported-lzma.tif", compression="lzma")
grey.save("exact.dib")
grey.convert("1").save("bilevel-group3.tif", compression="group3")
colour.convert("YCbCr").save("exact-ycbcr.tif")
colour.save("lossy-jpeg-rgb.tif", compression="jpeg", quality=98)
colour.save("lossy-rgb.jpg", quality=98, keep_rgb=True)

for name, options in {
    "exact-fill-order": "-c none -f lsb2msb",
    "exact-planar": "-c zip:2 -p separate -r 5",
    "exact-tiled": "-c lzw:2 -t -w 16 -l 16 -B -8",
    "lossy-jpeg-tiled": "-c jpeg:98 -t -w 16 -l 16",
}.items():
    subprocess.run(
        ["tiffcp", *options.split(), "exact-lzw.tif", f"{name}.tif"], check=True
    )

for name, options in {
    "lossy-3x1": "-sample 3x1",
    "lossy-1x4-restarts": "-sample 1x4 -restart 1B",
    "lossy-unequal-chroma": "-sample 2x2,2x1,1x1 -progressive",
    "unsupported-arithmetic": "-arithmetic",
}.items():
    subprocess.run(
        ["cjpeg", "-quality", "98", *options.split(), "-outfile", f"{name}.jpg"],
        input=b"P6 23 28 255\n" + colour.tobytes(),
        check=True,
    )


def write_bmp(name: str, info: bytes, table: bytes, pixels: bytes) -> None:
    """Writes a BMP of a kind that Pillow reads and does not write."""
    start = 14 + len(info) + len(table)
    head = struct.pack("<2sI4xI", b"BM", start + len(pixels), start)
    Path(name).write_bytes(head + info + table + pixels)
    assert np.abs(np.asarray(Image.open(name).convert("L"), int) - levels).max() <= 4


def info_header(bits: int, compression: int) -> bytes:
    return struct.pack("<IiiHHI20x", 40, 23, 28, 1, bits, compression)


upward = levels[::-1]
write_bmp(
    "exact-os2.bmp",
    struct.pack("<I4H", 12, 23, 28, 1, 8),
    bytes(level for level in range(256) for _ in range(3)),
    np.pad(upward, ((0, 0), (0, 1))).tobytes(),
)
write_bmp(
    "exact-rle.bmp",
    info_header(8, 1),
    b"".join(bytes([level, level, level, 0]) for level in range(256)),
    b"".join(
        b"".join(bytes([len(list(run)), v]) for v, run in itertools.groupby(row))
        + b"\0\0"
        for row in upward
    )
    + b"\0\1",
)
five, six = (np.rint(upward * (most / 255)).astype("u2") for most in (31, 63))
write_bmp(
    "lossy-565.bmp",
    info_header(16, 3),
    struct.pack("<3I", 0xF800, 0x7E0, 0x1F),
    np.pad(five << 11 | six << 5 | five, ((0, 0), (0, 1))).astype("<u2").tobytes(),
)
