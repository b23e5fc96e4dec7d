"""A frame as one picture, for paper and for notebooks that have no kernel running."""

import base64
import io
import math
import textwrap
from typing import Any

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from lecture_code.explore import style
from lecture_code.explore.view import Frame

ROW_WIDTH = round(10.5 * style.DPI)  # three ordinary panels
TEXT_WIDTH = round(6.0 * style.DPI)
TYPE, LEADING, MARGIN = 24, 34, 16  # pixels


def compose(frame: Frame, settings: str = "", caption: str = "") -> Image.Image:
    """The panels in a grid, above the settings, the read-out and the caption."""
    count = len(frame.pictures)
    wide, tall = map(max, zip(*(picture.size for picture in frame.pictures), strict=True))
    columns = 2 if count == 4 else max(1, min(count, ROW_WIDTH // wide))
    texts = [
        (settings, style.MUTED),
        (" · ".join(filter(None, [frame.readout, frame.success])), style.INK),
        (caption, style.MUTED),
    ]
    width = max(columns * wide, TEXT_WIDTH if any(text for text, _ in texts) else 0)
    letters = int((width - 2 * MARGIN) / (0.56 * TYPE))
    lines = [(line, colour) for text, colour in texts for line in _wrap(text, letters)]
    left, top = (width - columns * wide) // 2, math.ceil(count / columns) * tall
    still = Image.new("RGB", (width, top + LEADING * len(lines) + MARGIN), style.PAPER)
    for k, picture in enumerate(frame.pictures):
        still.paste(picture, (left + k % columns * wide, k // columns * tall))
    font = ImageFont.truetype(str(font_manager.findfont(style.RC["font.family"])), TYPE)
    for line, colour in lines:
        top += LEADING
        ImageDraw.Draw(still).text((width / 2, top), line, colour, font, anchor="ms")
    return still


def _wrap(text: str, letters: int) -> list[str]:
    """Lines that break between a read-out's items, and inside one only if it is too long."""
    lines: list[str] = []
    for item in text.split(" · "):
        fits = lines and len(f"{lines[-1]} · {item}") <= letters
        lines += [f"{lines.pop()} · {item}"] if fits else textwrap.wrap(item, letters)
    return lines


def encode(picture: Image.Image, kind: str, **options: Any) -> bytes:
    """The picture as the contents of a file."""
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def bundle(picture: Image.Image, text: str, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A notebook output's data and metadata, for a picture shown at 100 pixels to the inch."""
    png = base64.b64encode(encode(picture, "png", compress_level=3)).decode()
    shown = {"width": round(picture.width * 100 / style.DPI), "alt": alt}
    return {"image/png": png, "text/plain": text}, {"image/png": shown}
