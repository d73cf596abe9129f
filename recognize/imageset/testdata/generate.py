"""Writes the fixtures that Go cannot encode, and Pillow's answers for resizing.

Run it in this folder. face.png is a generated face, 112x92.
"""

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
grey.convert("F").save("unsupported-float.tif")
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
