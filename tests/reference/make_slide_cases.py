"""Has python-pptx and LibreOffice write the presentations in data/attachments/slides/. Takes no arguments."""

import io
from pathlib import Path
from typing import Any

import pptx
from libreoffice import convert
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Cm

OUT = Path(__file__).parent / "data" / "attachments" / "slides"
BOX = (Cm(2), Cm(6), Cm(12), Cm(4))


def add_slide(deck: Any, layout: str, title: str) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name(layout))
    slide.shapes.title.text = title
    return slide


def add_list(deck: Any) -> None:
    slide = add_slide(deck, "Title and Content", "Laws")
    frame = slide.placeholders[1].text_frame
    frame.text = "Entropy never decreases"
    inner = frame.add_paragraph()
    inner.level = 1
    inner.add_run().text = "About 10"
    power = inner.add_run()
    power.text = "23"
    power.font._element.set("baseline", "30000")
    link = frame.add_paragraph().add_run()
    link.text = "Read more"
    link.hyperlink.address = "https://example.org/heat"
    slide.notes_slide.notes_text_frame.text = "Ask the room.\nThen pause."

    steps = slide.shapes.add_textbox(*BOX).text_frame
    for paragraph, words in [(steps.paragraphs[0], "Heat"), (steps.add_paragraph(), "Cool")]:
        paragraph.text = words
        properties = paragraph._p.get_or_add_pPr()
        tag = properties.tag.replace("pPr", "buAutoNum")
        properties.append(properties.makeelement(tag, {"type": "alphaLcParenR"}))


def add_table(deck: Any) -> None:
    cells = add_slide(deck, "Title Only", "Results").shapes.add_table(4, 3, *BOX).table
    cells.cell(0, 0).merge(cells.cell(0, 2))
    cells.cell(2, 0).merge(cells.cell(3, 0))
    for row, values in enumerate([["Boiling"], [], ["Water", "sea", "100,6"], ["", "pure", "100"]]):
        for column, value in enumerate(values):
            cells.cell(row, column).text = value


def add_graphics(deck: Any) -> None:
    shapes = add_slide(deck, "Title Only", "Pictures").shapes
    picture = io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "PNG")
    shapes.add_picture(picture, *BOX)._element.nvPicPr.cNvPr.set("descr", "A black square")
    group = shapes.add_group_shape().shapes
    group.add_shape(MSO_SHAPE.RECTANGLE, *BOX).text = "In a group"
    group.add_shape(MSO_SHAPE.RIGHT_ARROW, *BOX)
    data = CategoryChartData()
    data.categories = ["July"]
    data.add_series("Trips", [31])
    shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, data).chart.chart_title.text_frame.text = "Crossings"


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    deck = pptx.Presentation()
    add_slide(deck, "Title Slide", "Wärme 熱").placeholders[1].text = "Лекция 4"
    add_list(deck)
    add_table(deck)
    add_graphics(deck)
    add_slide(deck, "Title and Content", "Spare")._element.set("show", "0")
    for layout in [each for each in deck.slide_layouts if not each.used_by_slides]:
        deck.slide_layouts.remove(layout)
    source = OUT / "lecture.python-pptx.pptx"
    deck.save(source)
    for ending in ("pptx", "odp"):
        for locale in ("en-US", "de-DE"):
            convert(source, OUT / f"lecture.{locale}.{ending}", locale=locale)


if __name__ == "__main__":
    main()
