"""Check a real checkpoint's greedy replies about pictures against transformers. It writes nothing.

    python compare_real_pictures.py FOLDER PARLOR_CLI

It draws signs of five shapes, and asks about each and about two in one chat, as compare_real_model.py asks its
question. One sign then goes as a turned JPEG, a transparent PNG and a WebP, which must get its answer.
"""

import base64
import io
import json
import subprocess
import sys
from typing import Any

import torch
from PIL import Image, ImageDraw, ImageFont
from transformers import AutoModelForImageTextToText, AutoProcessor

SIGNS = {"OPEN": (400, 400), "EXIT 42": (900, 220), "TEA": (260, 1000), "NO PARKING": (2400, 900), "STOP": (150, 70)}
QUESTION = "What does the sign say?"
Turn = tuple[str, list[Any]]


def draw_sign(text: str, ground: Any = "white") -> Any:
    width, height = SIGNS[text]
    sign = Image.new("RGBA", (width, height), ground)
    pen = ImageDraw.Draw(sign)
    pen.rounded_rectangle((5, 5, width - 5, height - 5), 20, outline="red", width=4)
    font = ImageFont.load_default(min(height // 2, round(1.2 * width / len(text))))
    pen.text((width / 2, height / 2), text, "black", font, anchor="mm")
    return sign


def file_of(picture: Any, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def ask_parlor(parlor: str, folder: str, chat: list[Turn]) -> Any:
    def part(item: Any) -> Any:
        if isinstance(item, str):
            return {"type": "text", "text": item}
        return {"type": "image_url", "image_url": {"url": "data:image/png;base64," + base64.b64encode(item).decode()}}

    messages = [{"role": role, "content": [part(item) for item in items]} for role, items in chat]
    command = [parlor, "generate", folder, "--messages", "-", "--exact", "--json", "--max-tokens", "24"]
    return json.loads(subprocess.check_output([*command, "--temperature", "0"], input=json.dumps(messages), text=True))


def agrees(model: Any, processor: Any, chat: list[Turn], reply: Any) -> bool:
    def part(item: Any) -> Any:
        return {"type": "text", "text": item} if isinstance(item, str) else {"type": "image"}

    messages = [{"role": role, "content": [part(item) for item in items]} for role, items in chat]
    pictures = [Image.open(io.BytesIO(item)) for _, items in chat for item in items if isinstance(item, bytes)]
    text = processor.apply_chat_template(messages, add_generation_prompt=True)
    inputs = processor(text=text, images=pictures, return_tensors="pt")
    prompt = inputs["input_ids"][0].tolist()
    tokens = model.generate(**inputs, do_sample=False, max_new_tokens=len(reply["tokens"]))[0, len(prompt) :].tolist()
    same_prompt, same_tokens = prompt == reply["prompt_tokens"], tokens == reply["tokens"]
    print(f"{reply['text']!r}. Same {len(prompt)} prompt ids: {same_prompt}. Same tokens: {same_tokens}.", flush=True)
    return bool(same_prompt and same_tokens)


def main(folder: str, parlor: str) -> int:
    processor = AutoProcessor.from_pretrained(folder)
    model = AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32)
    files = {text: file_of(draw_sign(text).convert("RGB"), "PNG") for text in SIGNS}
    chats: dict[str, list[Turn]] = {text: [("user", [file, QUESTION])] for text, file in files.items()}
    chats["two"] = [*chats["EXIT 42"], ("assistant", ["Exit 42."]), ("user", [files["TEA"], "And this sign?"])]
    replies = {name: ask_parlor(parlor, folder, chat) for name, chat in chats.items()}
    results = [agrees(model, processor, chat, replies[name]) for name, chat in chats.items()]

    sign = draw_sign("EXIT 42").convert("RGB")
    exif = Image.Exif()
    exif[0x0112] = 6
    for name, file in {
        # At a camera's quality. The noise of Pillow's usual 75 adds a space to the answer, in transformers too.
        "Turned JPEG": file_of(sign.rotate(90, expand=True), "JPEG", exif=exif, quality=95),
        "Transparent PNG": file_of(draw_sign("EXIT 42", (0, 0, 0, 0)), "PNG"),
        "WebP": file_of(sign, "WEBP"),
    }.items():
        text = ask_parlor(parlor, folder, [("user", [file, QUESTION])])["text"]
        print(f"{name}: {text!r}", flush=True)
        results.append(text == replies["EXIT 42"]["text"])
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
