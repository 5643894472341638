"""The font of the figures, and which letters it has.

Each PDF file embeds its own cut of the font, and cutting one from all 6,000 glyphs takes longer
than drawing the figure. So figures use a small part of the font, and fall back on the whole.
"""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from fontTools import subset
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font, ttfFontProperty

from confoundry.escaping import code_point, one_line

_WHOLE, _SMALL = "DejaVu Sans", "DejaVu Sans for Confoundry"
_USUAL_LETTERS = "".join(map(chr, range(32, 127))) + "±†…\N{MINUS SIGN}\N{MULTIPLICATION SIGN}"


def font_families() -> list[str]:
    """The value for matplotlib's `font.family`."""
    _register_small_fonts()
    return [_SMALL, _WHOLE]


def printable(text: str) -> str:
    """`text` on one line, in letters that the font has."""
    font = get_font(_whole_font())
    return "".join(
        letter if font.get_char_index(ord(letter)) else code_point(letter)
        for letter in one_line(text)
    )


def _whole_font(weight: str = "normal") -> str:
    upright = FontProperties(family=[_WHOLE], style="normal", weight=weight, stretch="normal")
    return findfont(upright)


@cache
def _register_small_fonts() -> tempfile.TemporaryDirectory[str]:
    """The cache keeps their folder until the process ends."""
    folder = tempfile.TemporaryDirectory(prefix="confoundry-fonts-", ignore_cleanup_errors=True)
    options = subset.Options(glyph_names=True, name_IDs=["*"], notdef_outline=True)
    options.drop_tables += ["FFTM", "MATH"]
    for weight in ("normal", "bold"):
        path = str(Path(folder.name, f"{weight}.ttf"))
        with subset.load_font(_whole_font(weight), options) as font:
            cutter = subset.Subsetter(options)
            cutter.populate(text=_USUAL_LETTERS)
            cutter.subset(font)
            font.save(path)
        fontManager.ttflist.append(replace(ttfFontProperty(get_font(path)), name=_SMALL))
    return folder
