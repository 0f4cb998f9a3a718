"""Labels with characters that matplotlib's own font lacks."""

import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

import wekarank as wr

OAK = "樫"


@pytest.fixture
def system_fonts(monkeypatch):
    """None at first, whatever this machine has."""
    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    return paths


def one_letter_font(path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 900))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "oak": pen.glyph()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(OAK): "oak"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "OneLetter", "styleName": "Regular", "psName": "OneLetter"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_plots_note_once_that_no_font_has_a_label_and_use_one_once_it_is_there(
    system_fonts, tmp_path
):
    learners = {OAK: "IBk -K {1,3}"}
    results = wr.run_batch("iris", learners, tmp_path / "out", folds=2, reports=False)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", UserWarning)
        wr.report_batch(results.folder)
        assert ["drawn as boxes" in str(each.message) for each in said] == [True]

        system_fonts.append(one_letter_font(tmp_path / "font.ttf"))
        wr.report_batch(results.folder)
        # A notebook draws later, outside our style, and matplotlib warns of each box.
        results.plot().figure.savefig(tmp_path / "later.svg")
        assert len(said) == 1
    for path in ("out/plots/levels.svg", "out/plots/sweeps.svg", "later.svg"):
        assert 'href="#OneLetter' in (tmp_path / path).read_text()
