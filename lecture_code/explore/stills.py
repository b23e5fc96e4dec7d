"""A frame as one picture, for paper and for notebooks that have no kernel running."""

import base64
import io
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
    """The panels in rows, above the settings, the read-out and the caption."""
    pictures = frame.pictures
    across = max(1, ROW_WIDTH // max(picture.width for picture in pictures))
    across = 2 if len(pictures) == 4 else across
    rows = [pictures[first : first + across] for first in range(0, len(pictures), across)]
    texts = [
        (settings, style.MUTED),
        (" · ".join(filter(None, [frame.readout, frame.success])), style.INK),
        (caption, style.MUTED),
    ]
    width = max(sum(picture.width for picture in row) for row in rows)
    width = max(width, TEXT_WIDTH) if any(text.strip() for text, _ in texts) else width
    letters = int((width - 2 * MARGIN) / (0.56 * TYPE))
    lines = [(line, colour) for text, colour in texts for line in _wrap(text, letters)]
    height = sum(max(picture.height for picture in row) for row in rows)
    still = Image.new("RGB", (width, height + LEADING * len(lines) + MARGIN), style.PAPER)
    top = 0
    for row in rows:
        left = (width - sum(picture.width for picture in row)) // 2
        for picture in row:
            still.paste(picture, (left, top))
            left += picture.width
        top += max(picture.height for picture in row)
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
