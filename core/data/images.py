"""Images in the data. Each is an absolute path or a data URL; none is ever fetched from the web."""

import base64
import io
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from core.data.cells import parse_if_json
from core.data.rows import UnusableRow

IMAGE_MARK = "<image>"  # where an image stands in a message's text
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_THUMBNAIL_PIXELS = 160 * 160
MAX_PIXELS = 50_000_000  # A file of a few kilobytes can hold more, and each takes four bytes in every copy.
_MAX_SIDE = 65_535

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # Our own bound is the lower.


def resolve_images(value: Any, folders: Sequence[Path]) -> list[str]:
    """The images that a cell names or holds.

    A file must be under one of `folders`, so that a row cannot have any other file of the machine read.
    """
    value = parse_if_json(value)
    images = value if isinstance(value, list) else [value]
    return [_resolve(image, folders) for image in images if image]


def open_image(image: str, max_pixels: int) -> Image.Image:
    """Load an image: rotated by its EXIF tag, in RGB on white, and scaled down to `max_pixels`."""
    with _image_errors(image):
        picture = _decode(image_content(image))
    if picture.has_transparency_data:
        layer = picture if picture.mode == "RGBA" else picture.convert("RGBA")
        picture = Image.new("RGB", layer.size, "white")
        picture.paste(layer, mask=layer)
    elif picture.mode != "RGB":
        picture = picture.convert("RGB")
    scale = math.sqrt(max_pixels / (picture.width * picture.height))
    size = max(int(picture.width * scale), 1), max(int(picture.height * scale), 1)
    return picture.resize(size) if scale < 1 else picture


def as_data_url(image: str, max_pixels: int = _THUMBNAIL_PIXELS) -> str:
    """An image as a PNG data URL. It is encoded anew, so none of the file's own bytes are passed on."""
    file = io.BytesIO()
    open_image(image, max_pixels).save(file, "PNG")
    return png_data_url(file.getvalue())


def file_stamps(images: Iterable[str]) -> dict[str, list[int] | None]:
    """Each image file's modification time and size, by which a change is noticed. None for a missing file."""
    stamps: dict[str, list[int] | None] = {}
    for image in images:
        if not _is_data_url(image):
            stat = Path(image).stat() if Path(image).is_file() else None
            stamps[image] = [stat.st_mtime_ns, stat.st_size] if stat else None
    return stamps


def is_image_file(path: Path) -> bool:
    """Whether a file begins as an image does. No pixel is decoded."""
    try:
        with Image.open(path, formats=_FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError, SyntaxError):
        return False


def image_content(image: str) -> bytes:
    """The bytes of an image's file, whether the example names it or holds it."""
    return base64.b64decode(image.partition(",")[2]) if _is_data_url(image) else Path(image).read_bytes()


def fingerprint_bytes(image: str) -> bytes:
    """What stands for an image in the data fingerprint, which runs store: a file's content, or a data URL as it is."""
    return image.encode() if _is_data_url(image) else Path(image).read_bytes()


def image_name(image: str) -> str:
    """What a message calls the image."""
    return "data:…" if _is_data_url(image) else Path(image).name[:80]


def _decode(content: bytes) -> Image.Image:
    """The first frame, upright. Its size is checked in its header, before any pixel is decoded."""
    picture = Image.open(io.BytesIO(content), formats=_FORMATS)
    if picture.width * picture.height > MAX_PIXELS and not picture.info.get("progressive"):
        picture.draft(None, (max(picture.width // 4, 1), max(picture.height // 4, 1)))  # Only a JPEG can do this.
    if picture.width * picture.height > MAX_PIXELS or max(picture.size) > _MAX_SIDE:
        raise Image.DecompressionBombError
    picture.load()
    ImageOps.exif_transpose(picture, in_place=True)
    picture.info = {key: value for key, value in picture.info.items() if key == "transparency"}  # no metadata
    return picture


def _resolve(value: Any, folders: Sequence[Path]) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in ("bytes", "url", "path") if value.get(key)), None)
    if isinstance(value, bytes):
        return png_data_url(value)
    if not isinstance(value, str) or "\0" in value:
        raise UnusableRow("bad_image", image="?")
    if _is_data_url(value):
        return value
    if value.startswith(("http://", "https://")):
        raise UnusableRow("image_address")
    paths = (Path(os.path.realpath(folder / value.strip().replace("\\", "/"))) for folder in folders)
    allowed = [path for path in paths if any(path.is_relative_to(folder.resolve()) for folder in folders)]
    if not allowed:
        raise UnusableRow("image_outside")
    with _image_errors(value):
        return str(next((path for path in allowed if path.is_file()), allowed[0]))


def _is_data_url(image: str) -> bool:
    return image.startswith("data:")


def png_data_url(content: bytes) -> str:
    """A data URL of an image's bytes. They may be of any format, since that is told from the bytes."""
    return "data:image/png;base64," + base64.b64encode(content).decode()


@contextmanager
def _image_errors(image: str) -> Iterator[None]:
    """Turn an error in reading an image into `UnusableRow`."""
    name = image_name(image)
    try:
        yield
    except Image.DecompressionBombError:
        raise UnusableRow("image_too_large", image=name, pixels=f"{MAX_PIXELS:,}", side=f"{_MAX_SIDE:,}") from None
    except (OSError, ValueError, SyntaxError) as error:
        code = "image_missing" if isinstance(error, FileNotFoundError) else "bad_image"
        raise UnusableRow(code, image=name) from None
