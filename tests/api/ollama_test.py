"""Ollama's API, through its own client."""

import json
from typing import Any

import ollama
from agent_model import ANSWER, RESULT, TEXTS, THOUGHT, AgentTest
from scripted_model import END, write_model
from serving import HELLO


def weather(city: str) -> str:
    """Today's weather.

    Args:
        city: Where
    """
    return RESULT


class Ollama(AgentTest):
    def setUp(self) -> None:
        self.client = ollama.Client(host=self.served.root)

    def chat(self, **fields: Any) -> Any:
        """The whole reply, once the streamed one has been found to agree with it."""
        fields = {"model": "agent:latest", "messages": HELLO, **fields}
        chunks = list(self.client.chat(stream=True, **fields))
        whole = self.client.chat(**fields)
        for key in ("content", "thinking"):
            self.assertEqual("".join(chunk.message.get(key) or "" for chunk in chunks), whole.message.get(key) or "")
        self.assertEqual([call for c in chunks for call in c.message.tool_calls or []], whole.message.tool_calls or [])
        self.assertEqual([chunk.done for chunk in chunks], [False] * (len(chunks) - 1) + [True])
        self.assertEqual((chunks[-1].done_reason, chunks[-1].eval_count), (whole.done_reason, whole.eval_count))
        return whole

    def test_a_tools_round_trip_with_thinking(self) -> None:
        message = self.chat(tools=[weather], think=True).message
        (call,) = message.tool_calls
        self.assertEqual(
            (message.thinking, call.function.name, call.function.arguments), (THOUGHT, "weather", {"city": "Zürich"})
        )
        result = {"role": "tool", "tool_name": "weather", "content": weather(**call.function.arguments)}
        self.assertEqual(self.chat(tools=[weather], messages=[*HELLO, message, result]).message.content, ANSWER)

    def test_results_find_their_calls_by_name(self) -> None:
        calls: list[dict[str, object]] = [{"function": {"name": name, "arguments": {}}} for name in ("one", "two")]
        results = [{"role": "tool", "tool_name": name, "content": name * 3} for name in ("one", "two")]
        with self.scripted(["ok", END]) as served:
            for order in (results, results[::-1]):
                messages = [*HELLO, {"role": "assistant", "tool_calls": calls}, *order]
                reply = ollama.Client(host=served.root).chat("any", messages, options={"num_predict": 1})
            self.assertEqual(served.metric("prompt_tokens_cached_total"), reply.prompt_eval_count - 1)

    def test_options_and_formats_count_and_a_stream_is_the_default(self) -> None:
        cut = self.chat(options={"num_predict": 1, "num_ctx": 4096})
        self.assertEqual((cut.message.content, cut.done_reason, cut.eval_count), ("It is", "length", 1))
        self.assertEqual(self.chat(options={"stop": [" fine"]}).message.content, "It is")
        self.assertEqual(json.loads(self.chat(format={"type": "string", "const": "yes"}).message.content), "yes")
        self.assertEqual([odds.token for odds in self.chat(logprobs=True).logprobs], ["It is", " fine."])
        response, text = self.served.send("POST", "/api/chat", {"model": "agent", "messages": HELLO})
        self.assertEqual(response.headers["Content-Type"], "application/x-ndjson")
        self.assertEqual("".join(json.loads(line)["message"]["content"] for line in text.splitlines()), ANSWER)

    def test_generate_goes_through_the_template_and_keeps_its_context(self) -> None:
        first = self.client.generate("agent", "Grüß dich", system="Be brief.")
        self.assertEqual(first.response, ANSWER)
        self.assertEqual("".join(chunk.response for chunk in self.client.generate("agent", "Hi", stream=True)), ANSWER)
        second = self.client.generate("agent", "Hello", context=first.context)
        turns = [{"role": "user", "content": "Grüß dich"}, {"role": "assistant", "content": ANSWER}, *HELLO]
        usage = self.served.chat(messages=turns).usage
        self.assertEqual(usage.prompt_tokens_details.cached_tokens, second.prompt_eval_count - 1)
        self.assertRaisesRegex(ollama.ResponseError, "context", self.client.generate, "agent", "Hi", context=[1, 2, 3])

        raw = self.client.generate("agent", "Hi<|answer|>", raw=True)
        self.assertEqual((raw.response, raw.prompt_eval_count), (ANSWER, 3))

    def test_texts_are_embedded_and_cut_unless_that_is_declined(self) -> None:
        self.assert_vectors(self.client.embed("bert", TEXTS).embeddings)
        self.assert_vectors([self.client.embeddings("bert", text).embedding for text in TEXTS])
        self.assertEqual(len(self.client.embed("bert", "a " * 1000).embeddings), 1)
        self.assertRaisesRegex(ollama.ResponseError, "context length", self.client.embed, "bert", "a " * 1000, False)

    def test_models_are_listed_shown_and_loaded(self) -> None:
        with self.scripted(["ok", END], "--context", "300") as served:
            client = ollama.Client(host=served.root)
            write_model(served.library / "second", ["ok", END], controls=["<|fim_prefix|>", "<|fim_suffix|>"])
            self.assertEqual([model.model for model in client.list().models], ["scripted", "second"])
            shown = client.show("second:latest")
            self.assertEqual((shown.capabilities, shown.details.family), (["completion", "tools", "insert"], "qwen2"))
            self.assertEqual(shown.modelinfo["qwen2.context_length"], 300)
            self.assertEqual([(model.model, model.context_length) for model in client.ps().models], [("scripted", 300)])
            self.assertEqual(client.generate("second").done_reason, "load")
            self.assertEqual([model.model for model in client.ps().models], ["scripted", "second"])
            self.assertRegex(served.json("/api/version")["version"], r"\A\d+\.\d+\.\d+\Z")

            for change in (client.pull, client.delete, client.push, lambda name: client.copy(name, "other")):
                self.assertRaisesRegex(ollama.ResponseError, "cannot download, change or delete", change, "second")
            self.assertTrue((served.library / "second/model.safetensors").exists())
        for name in ("bert", "nomic-embed-text"):
            self.assertEqual(self.client.show(name).capabilities, ["embedding"])
        self.assertRaisesRegex(ollama.ResponseError, 'Did you mean "agent"', self.client.pull, "agent:7b")

    def test_a_field_of_another_route_is_named(self) -> None:
        for path, name in (("/api/chat", "prompt"), ("/api/generate", "messages"), ("/api/embed", "prompt")):
            self.assertIn(f"'{name}' does not belong", self.served.json(path, {name: "Hi"}, 400)["error"])
