"""Records what transformers makes of chat templates, in data/templates/.

Usage: make_template_cases.py TEMPLATES_FOLDER SMOLLM2_FOLDER
"""

import hashlib
import json
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest import mock

from tokenizers import Tokenizer, models, processors
from transformers import AutoTokenizer
from transformers.utils import chat_template_utils

Json = dict[str, Any]

HERE = Path(__file__).parent
NOW = datetime(2025, 3, 5, 14, 7, 9)
SPECIAL_TOKENS: Json = {"bos_token": "<s>", "eos_token": "</s>"}

SNIPPET_VARIABLES: Json = {
    "text": "Héllo 世界🎄",
    "numbers": [3, 1, 2],
    "people": [{"name": "Bo", "age": 30, "pet": "cat"}, {"name": "al", "age": 7}],
    "data": {"name": 'é "q"\n', "items": [1, 0.35, True], "nothing": None, "inner": {"z": {}, "a": []}},
}


def message(role: str, content: str, **fields: Any) -> Json:
    return {"role": role, "content": content, **fields}


SYSTEM = message("system", "Answer briefly.")
QUESTION = message("user", "What is 4 + 5?")
FOLLOW_UP = message("user", "And twice that?")
THOUGHTFUL = message("assistant", "Nine.", thinking="Sum first.\nThen answer.")

CHATS: dict[str, Json] = {
    "one message": {"messages": [QUESTION]},
    "system prompt": {"messages": [SYSTEM, QUESTION]},
    "several turns": {"messages": [QUESTION, message("assistant", "Nine."), FOLLOW_UP]},
    "awkward text": {
        "messages": [
            message("system", " \u3000{{ 1 }} {% if %}\r\n"),
            message("user", '\n 东京 🎄 "it\'s" <b>&\\n <|im_end|></s>\u00a0\t'),
            message("assistant", "<think>\nHm.\n</think>\n\n Oui, ça va. "),
            message("user", ""),
        ]
    },
    "roles out of turn": {"messages": [QUESTION, FOLLOW_UP, SYSTEM, QUESTION]},
    "earlier thinking": {"messages": [SYSTEM, QUESTION, THOUGHTFUL, FOLLOW_UP, THOUGHTFUL]},
    "thinking on": {"messages": [QUESTION], "variables": {"enable_thinking": True, "reasoning_effort": "high"}},
    "thinking off": {"messages": [SYSTEM, QUESTION], "variables": {"enable_thinking": False}},
}

WEATHER: Json = {
    "name": "weather",
    "description": "The weather's <state> & more",
    "parameters": {
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": "Such as Zürich", "enum": ["Zürich", "東京"]},
            "days": {"type": "array", "items": {"type": "integer"}, "description": "From today"},
            "margin": {"type": "number", "description": "In degrees", "default": 0.5},
        },
        "required": ["city"],
    },
}
CALL = {"name": "weather", "arguments": {"city": "Zürich", "days": [0, 1], "margin": 0.25}}
TOOLS = [{"type": "function", "function": WEATHER}]

# These are all of a template's variables but the special tokens.
TOOL_CHATS: dict[str, Json] = {
    "tools": {"messages": [SYSTEM, QUESTION], "tools": TOOLS},
    "tool call": {
        "messages": [
            QUESTION,
            message("assistant", "", tool_calls=[{"id": "a1b2c3d4e", "type": "function", "function": CALL}]),
            message("tool", '{"sky": "clear"}', name="weather", tool_call_id="a1b2c3d4e"),
            message("assistant", "Clear."),
            FOLLOW_UP,
        ],
        "tools": TOOLS,
    },
}


def render(template: str, messages: list[Json], **variables: Any) -> str | None:
    """None if transformers fails, for whatever reason."""
    try:
        texts, _ = chat_template_utils.render_jinja_template(
            [messages], chat_template=template, add_generation_prompt=True, **variables
        )
    except Exception:
        return None
    return str(texts[0])


def for_template(given: Json, template: str) -> Json:
    """A message with its thinking in the form that transformers, or Mistral's template, takes."""
    if "thinking" not in given:
        return given
    if "[THINK]" not in template:
        return message(given["role"], given["content"], reasoning=given["thinking"])
    chunks = [{"type": "thinking", "thinking": given["thinking"]}, {"type": "text", "text": given["content"]}]
    return {"role": given["role"], "content": chunks}


def digest(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode()).hexdigest()[:16]


def snippet_cases() -> Json:
    lines = (HERE / "jinja_snippets.txt").read_text(encoding="utf-8").split("\n")
    templates = [line.translate(str.maketrans("⏎␍⇥", "\n\r\t")) for line in lines if line and line[0] != "#"]
    cases = [{"template": text, "text": render(text, [], **SNIPPET_VARIABLES)} for text in templates]
    return {"variables": SNIPPET_VARIABLES, "cases": cases}


def published_cases(folder: Path) -> Json:
    results = {}
    for file in sorted(folder.glob("*.jinja")):
        template = file.read_text(encoding="utf-8")
        texts = {name: render(template, **chat, **SPECIAL_TOKENS) for name, chat in TOOL_CHATS.items()}
        for name, chat in CHATS.items():
            messages = [for_template(given, template) for given in chat["messages"]]
            texts[name] = render(template, messages, **chat.get("variables", {}), **SPECIAL_TOKENS)
        results[file.name] = {name: digest(text) for name, text in texts.items()}
    return {"chats": CHATS, "toolChats": TOOL_CHATS, "digests": results}


def prompt_ids(folder: Path, messages: list[Json]) -> list[int]:
    tokenizer: Any = AutoTokenizer.from_pretrained(folder)
    return list(tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False))


def folder_case(settings: Json, files: dict[str, str] | None = None, adds_bos: bool = False) -> Json:
    """A folder with a vocabulary of a few letters, and the ids of its prompt for the message "a"."""
    tokenizer = Tokenizer(models.BPE({letter: index for index, letter in enumerate("abcd\n")}, []))
    tokenizer.add_special_tokens(["<s>", "</s>", "<pad>"])
    if adds_bos:
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 5)])
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "add_bos_token": adds_bos, **SPECIAL_TOKENS, **settings}
    files = {"tokenizer.json": tokenizer.to_str(), "tokenizer_config.json": json.dumps(settings), **(files or {})}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_bytes(text.encode())
        return {"files": files, "ids": prompt_ids(Path(folder), [message("user", "a")])}


def folder_cases() -> Json:
    echo = "{{ messages[0].content }}"
    named = [{"name": "tool_use", "template": "b"}, {"name": "default", "template": echo + "c"}]
    tokens = "{{ pad_token }}{{ eos_token }}{{ 'b' if unk_token is defined else 'c' }}"
    return {
        "template writes BOS": folder_case({"chat_template": "{{ bos_token }}" + echo}),
        "both write BOS": folder_case({"chat_template": "{{ bos_token }}" + echo}, adds_bos=True),
        "only the tokenizer adds BOS": folder_case({"chat_template": echo}, adds_bos=True),
        "neither writes BOS": folder_case({"chat_template": echo}),
        "file alone": folder_case({}, {"chat_template.jinja": "{% if true %}\r\n" + echo + "\r\nb{% endif %}\r\n"}),
        "file over settings": folder_case({"chat_template": "b"}, {"chat_template.jinja": echo + "d"}),
        "settings over JSON": folder_case({"chat_template": echo}, {"chat_template.json": '{"chat_template": "b"}'}),
        "named templates": folder_case({"chat_template": named}),
        "special tokens": folder_case(
            {"chat_template": echo + tokens, "pad_token": {"__type": "AddedToken", "content": "<pad>"}}
        ),
        "older special tokens": folder_case(
            {"chat_template": echo + tokens}, {"special_tokens_map.json": '{"pad_token": "<pad>"}'}
        ),
    }


def real_model_cases(folder: Path) -> Json:
    chats = {name: CHATS[name]["messages"] for name in ("one message", "system prompt", "several turns")}
    return {name: {"messages": messages, "ids": prompt_ids(folder, messages)} for name, messages in chats.items()}


def main() -> None:
    templates, real_model = (Path(argument) for argument in sys.argv[1:])
    with mock.patch.object(chat_template_utils, "datetime", mock.Mock(now=lambda: NOW)):
        files = {
            "snippets": snippet_cases(),
            "published": published_cases(templates),
            "folders": folder_cases(),
            "real_model": real_model_cases(real_model),
        }
    for name, cases in files.items():
        text = json.dumps(cases, ensure_ascii=False, indent=1)
        (HERE / "data" / "templates" / f"{name}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
