"""Small generated images, each different from all others."""

import io

from PIL import Image


def picture(number, size=(64, 48)):
    image = Image.new("RGB", size, (number * 37 % 256, number * 91 % 256, number * 151 % 256))
    for place, value in enumerate(number.to_bytes(3, "big")):
        image.putpixel((place, 0), (value, 0, 0))
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def write_pictures(folder, count):
    """Files named img000.png, img001.png…"""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        (folder / f"img{number:03}.png").write_bytes(picture(number))
    return folder


def vocabularies(*sizes):
    """Vocabularies A, B… with concepts A1, A2…, as they stand in a study's settings."""
    return [
        {"name": letter, "concepts": [{"name": f"{letter}{n + 1}"} for n in range(size)]}
        for letter, size in zip("ABCDEF", sizes, strict=False)
    ]
