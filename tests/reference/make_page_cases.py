"""Has LibreOffice, EbookLib and Python's email save one page, in data/attachments/pages/. Takes no arguments."""

import tempfile
from email import policy
from email.message import EmailMessage
from pathlib import Path

from ebooklib import epub
from libreoffice import convert

OUT = Path(__file__).parent / "data" / "attachments" / "pages"
CHAPTERS = [
    """<h1>Tides</h1>
<p>The Moon &amp; the Sun move 10<sup>6</sup> m<sup>3</sup> of
   H<sub>2</sub>O,<br/>at <s>noon</s> dawn.</p>
<p>Café, Прилив, 潮.</p>""",
    """<h1>Times</h1>
<table><tr><td colspan="3">Spring</td></tr><tr><td></td><td></td><td></td></tr>
<tr><td rowspan="2">North</td><td>May</td><td>1,5</td></tr><tr><td>June</td><td>2</td></tr></table>
<ol><li>Board</li><li>Sail</li></ol>""",
]
PAGE = '<!DOCTYPE html>\n<html><head><meta charset="{}"></head><body>\n' + "\n".join(CHAPTERS) + "\n</body></html>\n"


def write_book(path: Path) -> None:
    book = epub.EpubBook()
    book.set_identifier("tides")
    book.set_title("The sea")
    book.add_author("A. Clerk")
    names = ["text/z first.xhtml", "text/a é.xhtml"]
    chapters = [epub.EpubHtml(file_name=name, content=body) for name, body in zip(names, CHAPTERS, strict=True)]
    for item in [*reversed(chapters), epub.EpubNcx(), epub.EpubNav()]:
        book.add_item(item)
    book.spine = chapters
    epub.write_epub(path, book)


def write_single_file(path: Path) -> None:
    message = EmailMessage(policy.SMTP)
    message["MIME-Version"] = "1.0"
    message.make_related(boundary="----Boundary--1")
    page = PAGE.format("utf-8").replace("<body>", '<body><p class="menu">Sign in</p>')
    message.add_related(page, subtype="html", cte="quoted-printable")
    message.add_related(".menu { display: none }", subtype="css", cte="base64")
    path.write_bytes(message.as_bytes())


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    for encoding in ("utf-8", "windows-1251", "shift_jis"):
        (OUT / f"tides.{encoding}.html").write_bytes(PAGE.format(encoding).encode(encoding, "xmlcharrefreplace"))
    write_book(OUT / "tides.ebooklib.epub")
    write_single_file(OUT / "tides.email.mhtml")
    with tempfile.TemporaryDirectory() as folder:
        document = Path(folder, "tides.odt")
        convert(OUT / "tides.utf-8.html", document, options=("--infilter=HTML (StarWriter)",))
        for ending in ("html", "epub"):
            for locale in ("en-US", "de-DE"):
                convert(document, OUT / f"tides.{locale}.{ending}", locale=locale)


if __name__ == "__main__":
    main()
