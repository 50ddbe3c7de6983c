"""Images as raters see them: upright, in sRGB, at display size and without metadata."""

from __future__ import annotations

import io
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import TYPE_CHECKING

from studies import limits
from studies.errors import InputError
from studies.intake.archives import GivenFile as ImageFile
from studies.intake.archives import list_files

if TYPE_CHECKING:
    import pyvips

__all__ = ["IMAGE_SUFFIXES", "DisplayImage", "ImageFile", "convert_image", "find_images", "is_image_name"]

DISPLAY_PIXELS = 1600
"""The longest side of a display image."""

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".heic", ".heif"}
)

# libvips would also open SVG and its own formats, which can name other files. Only these reach a decoder.
_SIGNATURES = re.compile(
    rb"(?P<jpeg>\xff\xd8\xff)|(?P<png>\x89PNG)|(?P<gif>GIF8)|(?P<webp>RIFF....WEBP)"
    rb"|(?P<tiff>II[*+]\0|MM\0[*+])|(?P<bmp>BM)|(?P<heif>....ftyp(?:hei[cxms]|hev[cx]|m[is]f1))",
    re.DOTALL,
)


@dataclass(frozen=True)
class DisplayImage:
    """The picture that is sent to raters. `extension` has no dot."""

    data: bytes
    extension: str
    width: int
    height: int


def find_images(path: Path) -> list[ImageFile]:
    """The files of a folder, a zip or one file, sorted by name. `convert_image` refuses the non-images."""
    return list_files(path)


def is_image_name(name: str) -> bool:
    """Whether a file's name promises an image, as against a table or a note that lies beside the images."""
    return PurePosixPath(name).suffix.lower() in IMAGE_SUFFIXES


def convert_image(name: str, data: bytes) -> DisplayImage:
    """Convert an image for display. Of an animation or a multi-page file, the first picture is taken."""
    signature = _SIGNATURES.match(data)
    if signature is None:
        raise InputError(f"{name} is not an image. Use JPEG, PNG, WebP, GIF, TIFF, BMP or HEIC.")
    vips = _vips()
    try:
        image = _load(name, data, kind=str(signature.lastgroup))
        if max(image.width, image.height) > DISPLAY_PIXELS or not _is_plain(image):
            image = _normalise(image)
        display = image.jpegsave_buffer(Q=90, keep="none")
    except vips.Error as error:
        raise _damaged(name) from error
    return DisplayImage(display, "jpg", image.width, image.height)


@cache
def _vips() -> ModuleType:
    import pyvips

    # Each image is read once, and callers convert several at a time.
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    return pyvips  # type: ignore[no-any-return]


def _load(name: str, data: bytes, *, kind: str) -> pyvips.Image:
    if kind in ("bmp", "heif"):
        return _load_with_pillow(name, data, kind=kind)
    load = getattr(_vips().Image, f"{kind}load_buffer")
    image = load(data, access="sequential", fail_on="error")
    _check_pixels(name, image.width, image.height)
    # A JPEG decoder can skip the detail that a much smaller picture does not need.
    spare = min(max(image.width, image.height) // DISPLAY_PIXELS, image.width, image.height)
    if kind == "jpeg" and spare >= 2:
        shrink = min(8, 2 ** (spare.bit_length() - 1))
        image = load(data, access="sequential", fail_on="error", shrink=shrink)
    elif image.format != "uchar" and image.interpretation in ("b-w", "grey16", "rgb16", "srgb", "multiband"):
        image = _in_visible_range(load(data, fail_on="error"))
    return image


def _in_visible_range(image: pyvips.Image) -> pyvips.Image:
    """Instruments store 12-bit counts in 16 bits, or any numbers in 32. Unscaled, these look blank."""
    if image.format == "ushort":
        return image if image.max() >= 4096 else (image * 16).cast("ushort")
    low, high = min(image.min(), 0), image.max()
    scaled = ((image - low) * (255 / (high - low or 1))).cast("uchar")
    return scaled.copy(interpretation="srgb" if image.bands > 2 else "b-w")


def _load_with_pillow(name: str, data: bytes, *, kind: str) -> pyvips.Image:
    """BMP and HEIC, which the libvips wheels cannot decode. libheif turns the picture upright itself."""
    from PIL.BmpImagePlugin import BmpImageFile

    try:
        picture = (BmpImageFile if kind == "bmp" else _heif_reader(name))(io.BytesIO(data))
        _check_pixels(name, *picture.size)
        mode = "RGBA" if picture.has_transparency_data else "RGB"
        pixels = picture.convert(mode).tobytes()
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise _damaged(name) from error
    vips = _vips()
    image = vips.Image.new_from_memory(pixels, *picture.size, len(mode), "uchar").copy(interpretation="srgb")
    if profile := picture.info.get("icc_profile"):
        image.set_type(vips.GValue.blob_type, "icc-profile-data", profile)
    return image


def _heif_reader(name: str) -> type:
    try:
        from pi_heif.as_plugin import HeifImageFile
    except ImportError as error:
        raise InputError(
            f"{name} is a HEIC image. Save it as JPEG, or install HEIC support: pip install 'raterlab[heic]'."
        ) from error
    return HeifImageFile  # type: ignore[no-any-return]


def _is_plain(image: pyvips.Image) -> bool:
    """Whether the pixels are already upright, opaque and in sRGB, as those of most small photographs are."""
    return (
        (image.interpretation, image.bands, image.format) == ("srgb", 3, "uchar")
        and not image.get_typeof("icc-profile-data")
        and (not image.get_typeof("orientation") or image.get("orientation") == 1)
    )


def _normalise(image: pyvips.Image) -> pyvips.Image:
    options = {"output_profile": "srgb"} if image.get_typeof("icc-profile-data") else {}
    image = image.thumbnail_image(DISPLAY_PIXELS, height=DISPLAY_PIXELS, size="down", **options)
    image = image.colourspace("srgb")
    return image.flatten(background=255) if image.hasalpha() else image


def _check_pixels(name: str, width: int, height: int) -> None:
    if width * height > limits.IMAGE_PIXELS:
        raise InputError(
            f"{name} has {width:,} × {height:,} pixels, and the limit is "
            f"{limits.IMAGE_PIXELS // 1_000_000} million. Save a smaller copy."
        )


def _damaged(name: str) -> InputError:
    return InputError(
        f"{name} is damaged or cut short, and cannot be read as an image. Copy or save it again."
    )
