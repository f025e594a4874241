"""Writes a scripted model that calls tools: calling_model.py FOLDER UNTIL CALL...

Each CALL is JSON with a name and arguments. The model makes them all, in each round, until the last message is a result
for which the Jinja condition UNTIL holds. Then it answers "Seen".
"""

import sys
from pathlib import Path

from scripted_model import END, write_model

TAGS = ["<tool_call>", "</tool_call>"]
TEMPLATE = (
    "{% if tools %}<tool_call>{{ tools | tojson }}{% endif %}"
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}"
    "{% for call in message.tool_calls %}<tool_call>\n{{ call.function | tojson }}\n</tool_call>{% endfor %}"
    "<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% set last = LAST %}"
    "{% if last and last.role == 'tool' and (CONDITION) %}<seen>{% endif %}{% endif %}"
)


def write_calling_model(folder: Path, until: str, calls: list[str], last: str, controls: list[str]) -> Path:
    """`last` is the Jinja for the message that counts as the last."""
    script = [piece for call in calls for piece in (TAGS[0], f"\n{call}\n", TAGS[1])]
    template = TEMPLATE.replace("CONDITION", until).replace("LAST", last)
    return write_model(folder, [*script, END, "<seen>", "Seen", END], template, ["<seen>", *controls], TAGS)


if __name__ == "__main__":
    write_calling_model(Path(sys.argv[1]), sys.argv[2], sys.argv[3:], "messages[-1]", [])
