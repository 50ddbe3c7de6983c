import io
import struct
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from studies import limits
from studies.errors import InputError
from studies.intake.images import convert_image, find_images

RED, BLUE = (200, 30, 30), (30, 30, 200)


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def shown(data):
    display = convert_image("picture", data)
    image = Image.open(io.BytesIO(display.data))
    assert image.size == (display.width, display.height)
    return image


def halves(size=(64, 32)):
    """Red on the left, blue on the right."""
    image = Image.new("RGB", size, RED)
    image.paste(BLUE, (size[0] // 2, 0, *size))
    return image


def colour(image, place=(8, 8)):
    return pytest.approx(image.convert("RGB").getpixel(place), abs=8)


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP"])
def test_each_format_keeps_its_size_and_colours(kind):
    image = shown(saved(halves(), kind))
    assert (image.size, colour(image), colour(image, (56, 8))) == ((64, 32), RED, BLUE)


def test_heic_from_a_phone_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    buffer = io.BytesIO()
    pillow_heif.from_bytes("RGB", (128, 64), halves((128, 64)).tobytes()).save(buffer, exif=exif.tobytes())
    image = shown(buffer.getvalue())
    assert (image.size, colour(image), colour(image, (8, 120))) == ((64, 128), RED, BLUE)


@pytest.mark.parametrize(("size", "display"), [((64, 32), (32, 64)), ((4000, 2000), (800, 1600))])
def test_a_portrait_photo_is_upright_and_loses_its_metadata(size, display):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "secret place"
    original = saved(halves(size), "JPEG", exif=exif, comment="secret note")
    image = shown(original)
    assert (image.size, colour(image), colour(image, (8, display[1] - 8))) == (display, RED, BLUE)
    assert b"secret" not in convert_image("a.jpg", original).data
    assert not image.getexif()


@pytest.mark.parametrize("kind", ["TIFF", "PNG"])
def test_sixteen_bit_grey_stays_grey(kind):
    grey = Image.fromarray(np.full((32, 32), 0x8000, dtype=np.uint16))
    assert colour(shown(saved(grey, kind))) == (128, 128, 128)


@pytest.mark.parametrize(("kind", "top"), [("uint16", 4095), ("int32", 70_000), ("float32", 1.0)])
def test_the_counts_of_an_instrument_are_not_shown_as_a_blank(kind, top):
    counts = np.repeat([[0, top / 2, top]], 16, axis=1).repeat(16, axis=0).astype(kind)
    image = shown(saved(Image.fromarray(counts), "TIFF"))
    assert [colour(image, (x, 8)) for x in (8, 24, 40)] == [(0, 0, 0), (128, 128, 128), (255, 255, 255)]


@pytest.mark.parametrize(("mode", "clear"), [("RGBA", (0, 0, 0, 0)), ("LA", (0, 0))])
def test_transparency_becomes_white(mode, clear):
    assert colour(shown(saved(Image.new(mode, (32, 32), clear), "PNG"))) == (255, 255, 255)


def test_an_embedded_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    image = shown(saved(halves(), "PNG", icc_profile=swapped))
    assert colour(image) == BLUE
    assert "icc_profile" not in image.info


def test_cmyk_cyan_is_shown_as_printed_cyan():
    red, green, blue = shown(saved(Image.new("CMYK", (32, 32), (255, 0, 0, 0)), "JPEG")).getpixel((8, 8))
    assert red < 60 < green < 200 < blue


@pytest.mark.parametrize("data", [b"", b"just text", b'<svg xmlns="http://www.w3.org/2000/svg"/>'])
def test_a_file_that_is_no_image_is_refused_by_name(data):
    with pytest.raises(InputError, match=r"notes\.jpg is not an image"):
        convert_image("notes.jpg", data)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP"])
def test_an_image_that_was_cut_short_is_refused(kind):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 200, 3), dtype=np.uint8))
    data = saved(noise, kind)
    with pytest.raises(InputError, match="half is damaged"):
        convert_image("half", data[: len(data) // 2])


def test_too_many_pixels_are_refused_from_the_header():
    data = bytearray(saved(halves(), "PNG"))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="50,000 × 50,000 pixels"):
        convert_image("bomb.png", bytes(data))


def test_a_folder_and_its_zip_give_the_same_files(tmp_path):
    entries = {"b.jpg": b"2", "a/cafe\u0301.png": b"1", ".DS_Store": b"", "__MACOSX/a/x.png": b""}
    for name, data in entries.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(data)
    for path in (tmp_path / "in", zipped(tmp_path / "in.zip", entries)):
        assert [(file.name, file.read()) for file in find_images(path)] == [
            ("a/café.png", b"1"),
            ("b.jpg", b"2"),
        ]


def test_threads_read_one_zip_together(tmp_path):
    entries = {f"{number:03}.jpg": bytes([number]) * 5000 for number in range(200)}
    with ThreadPoolExecutor(8) as pool:
        contents = list(pool.map(lambda file: file.read(), find_images(zipped(tmp_path / "a.zip", entries))))
    assert contents == list(entries.values())


@pytest.mark.parametrize("name", ["../a.jpg", "/tmp/a.jpg", "x\\..\\..\\a.jpg", "C:\\a.jpg"])
def test_a_zip_entry_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(InputError, match="points outside"):
        find_images(zipped(tmp_path / "a.zip", {name: b""}))


def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_EXPANDED_BYTES", limits.MB)
    with pytest.raises(InputError, match="would unpack to 2 MB"):
        find_images(zipped(tmp_path / "a.zip", {"a.bmp": bytes(2 * limits.MB)}))
