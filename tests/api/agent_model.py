"""A scripted model for a tool's round trip. It thinks if it is asked to, calls `weather`, and answers once it has the
result."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from scripted_model import END, write_model
from serving import DATA, ApiTest, Served

RESULT = "sunny"
ANSWER = "It is fine."
THOUGHT = "Let me see."

# The script goes on from the prompt's last token. The answer comes only if the call and its result are both there.
TEMPLATE = (
    "{{ enable_thinking }}{{ tools | tojson }}{% set seen = namespace(call=false, result=false) %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.reasoning_content }}{{ m.content }}"
    "{% for call in m.tool_calls or [] %}<tool_call>\n{{ call.function | tojson }}\n</tool_call>"
    "{% set seen.call = call.function.arguments.city == 'Zürich' %}{% endfor %}"
    "{% if m.role == 'tool' %}{% set seen.result = seen.call and 'sunny' in m.content %}{% endif %}"
    "<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if tools and not seen.result %}"
    "{{ '<think>' if enable_thinking else '<|call|>' }}{% else %}<|answer|>{% endif %}"
    "{% endif %}"
)
CALL = ["<tool_call>", '\n{"name": "weather", "arguments": {"ci', 'ty": "Zü', 'rich"}}\n', "</tool_call>"]
SCRIPT = ["<think>", "Let me ", "see.", "</think>", "<|call|>", *CALL, END, "<|answer|>", "It is", " fine.", END]
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}

EMBEDDER = DATA / "embedders" / "bert"
EMBEDDED = json.loads((EMBEDDER / "expected.json").read_text())
TEXTS: list[str] = EMBEDDED["texts"][:4]


class AgentTest(ApiTest):
    """Its tests share a server, which has an embedding model too."""

    served: Served

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "agent")
        markers = ["<think>", "</think>", "<tool_call>", "</tool_call>"]
        write_model(folder, SCRIPT, TEMPLATE, ["<|call|>", "<|answer|>"], markers)
        options = ["--threads", "1", "--temperature", "0", "--exact", "--embedding-model", str(EMBEDDER)]
        cls.served = cls.enterClassContext(Served(folder, *options))

    def assert_vectors(self, vectors: Sequence[Sequence[float]]) -> None:
        """They are those that sentence-transformers gives for TEXTS."""
        self.assertEqual(len(vectors), len(TEXTS))
        for vector, expected in zip(vectors, EMBEDDED["plain"], strict=False):
            self.assertLess(max(abs(ours - theirs) for ours, theirs in zip(vector, expected, strict=True)), 1e-4)
