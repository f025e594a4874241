"""Has LibreOffice Writer save the documents in data/attachments/. Takes no arguments; `soffice` must be on the path."""

import json
import tempfile
from pathlib import Path

from libreoffice import convert
from tokenizers import Tokenizer

HERE = Path(__file__).parent
OUT = HERE / "data" / "attachments"
DOT = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAAAAAAALAAAAAABAAEAAAICRAEAOw=="
PICTURE = f'<img width="200" height="200" src="{DOT}">'
PAGES = ["The ferry leaves at noon.<br>Привет, café.", PICTURE, "The fare is 5 €.", "Dogs travel free."]


def save(source: Path, name: str, target: str) -> None:
    convert(source, OUT / name, target, options=("--writer",))


def save_pdf(pages: list[str], name: str, password: str = "") -> None:
    options = {
        "EncryptFile": {"type": "boolean", "value": str(bool(password)).lower()},
        "DocumentOpenPassword": {"type": "string", "value": password},
    }
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "pages.html")
        body = '</p><p style="page-break-before: always">'.join(pages)
        source.write_text(f'<html><head><meta charset="utf-8"></head><body><p>{body}</p></body></html>', "utf-8")
        save(source, name, f"pdf:writer_pdf_Export:{json.dumps(options)}")


def count_tokens() -> None:
    tokenizer = Tokenizer.from_file(str(HERE / "data" / "models" / "llama" / "tokenizer.json"))
    text = "The ferry leaves at noon.\nПривет, 東京!"
    prompt = f'<document name="note.txt">\n{text}\n</document>'
    case = {"text": text, "prompt": prompt, "tokens": len(tokenizer.encode(prompt, add_special_tokens=False).ids)}
    (OUT / "note.json").write_text(json.dumps(case, ensure_ascii=False) + "\n", "utf-8")


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    save(HERE / "attachment_sample.fodt", "report.docx", "docx")
    save(HERE / "attachment_sample.fodt", "report.odt", "odt")
    save(HERE / "attachment_features.fodt", "features.docx", "docx")
    save(HERE / "attachment_features.fodt", "features.pdf", "pdf")
    # Saved straight from the flat file, the chart would lose its categories.
    save(OUT / "features.docx", "features.odt", "odt")
    save_pdf(PAGES, "partly_scanned.pdf")
    save_pdf([PICTURE], "scanned.pdf")
    save_pdf(["Locked."], "locked.pdf", password="ferry")
    count_tokens()


if __name__ == "__main__":
    main()
