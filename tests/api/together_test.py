"""Requests that run together, and the caches of conversations that take turns."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scripted_model import END
from serving import DATA, ENDLESS, ROOMY, ApiTest, Served, read_until

STREAM = {**ENDLESS, "stream": True, "temperature": 0}


class Together(ApiTest):
    def tiny_model(self, family: str) -> Path:
        model = Path(self.enterContext(TemporaryDirectory()), family)
        shutil.copytree(DATA / "models" / family, model, ignore=shutil.ignore_patterns("*.gguf"))
        shutil.copy(DATA / "models/llama/tokenizer.json", model)
        return model

    def test_four_run_at_once_and_a_fifth_waits(self) -> None:
        with self.scripted([], *ROOMY) as served, ExitStack() as connections:
            running = [connections.enter_context(served.begin(STREAM)) for _ in range(4)]
            for connection in running:
                read_until(connection, b'"content"', 3)
            fifth = connections.enter_context(served.begin(STREAM))
            while served.metric("requests_deferred") + served.metric("requests_processing") < 5:
                pass
            read_until(running[0], b'"content"', 50)
            self.assertEqual((served.metric("requests_processing"), served.metric("requests_deferred")), (4, 1))
            self.assertGreater(served.metric("n_busy_slots_per_decode"), 1)
            self.assertEqual(served.json("/v1/messages/count_tokens", ENDLESS), {"input_tokens": 24})
            running[0].close()
            read_until(fifth, b'"content"', 3)

    def test_a_long_prompt_holds_up_neither_a_short_one_nor_a_reply(self) -> None:
        long = {"prompt": "x" * 400_000, "stream": True}
        with self.scripted(["one ", "two", END], *ROOMY) as served, served.begin(long, "/v1/completions") as reading:
            read_until(reading, b"keep-alive")
            self.assertEqual(served.chat().choices[0].message.content, "one two")
            self.assertEqual(served.metric("requests_processing"), 1)

    def test_eight_conversations_that_take_turns_read_only_their_new_tokens(self) -> None:
        for system in ([], [{"role": "system", "content": "Rules. " * 200}]):
            with self.scripted(["o", "k", END]) as served:
                chats = [[*system, {"role": "user", "content": f"Client {number}"}] for number in range(8)]
                lengths = [0] * 8
                for turn in range(4):
                    for number, messages in enumerate(chats):
                        usage = served.chat(messages=messages).usage
                        cached = usage.prompt_tokens_details.cached_tokens
                        if turn > 0:
                            self.assertEqual(cached, lengths[number])
                        elif number > 0 and system:
                            self.assertGreater(cached, 1400)
                        lengths[number] = usage.total_tokens
                        messages += [
                            {"role": "assistant", "content": "ok"},
                            {"role": "user", "content": f"Turn {turn}"},
                        ]
                    # Nor does an editor's autocomplete push them out.
                    for keystroke in range(40):
                        served.complete(prompt=f"{keystroke} {turn}", max_tokens=1)

    def test_a_shared_start_is_read_once_even_where_a_cache_cannot_go_back(self) -> None:
        system = {"role": "system", "content": "0123456789" * 30}
        for family in ("qwen35", "gemma3_text"):
            with self.subTest(family), Served(self.tiny_model(family), "--exact", "--context", "1024") as served:
                served.complete(prompt=list(range(10, 210)), n=4, max_tokens=2)
                self.assertEqual(served.metric("prompt_tokens_total"), 203)
                chats = [[system, {"role": "user", "content": digit * 100}] for digit in "12"]
                _, second = (served.chat(messages=chat, max_tokens=3, logprobs=True) for chat in chats)
                self.assertGreater(second.usage.prompt_tokens_details.cached_tokens, 300)
            with Served(self.tiny_model(family), "--exact", "--context", "1024") as served:
                cold = served.chat(messages=chats[1], max_tokens=3, logprobs=True)
                self.assertEqual(second.choices[0].message.content, cold.choices[0].message.content)

    def test_a_seeded_reply_is_the_same_alone_and_among_seven_others(self) -> None:
        def ask(served: Served, number: int) -> Any:
            # They share starts of several lengths, so that caches are copied while they are in use.
            prompt = [(7 * index) % 90 + 10 for index in range(20 * (number % 5))] + [number + 10] * (3 + 9 * number)
            body = {"prompt": prompt, "seed": number, "max_tokens": 40 + number, "ignore_eos": True, "logprobs": 0}
            body |= {"temperature": 1, "top_k": 0, "top_p": 1, "min_p": 0}
            choice = served.json("/v1/completions", body)["choices"][0]
            return choice["text"], choice["logprobs"]["token_logprobs"]

        for family in ("qwen3", "gemma3_text", "qwen35"):
            model = self.tiny_model(family)
            options = ["--exact", "--threads", "1", "--context", "256", "--batch", "16"]
            alone = []
            for number in range(8):
                with Served(model, *options) as served:
                    alone.append(ask(served, number))
            self.assertEqual(len({json.dumps(reply) for reply in alone}), 8)
            with (
                self.subTest(family),
                Served(model, *options, "--parallel", "8") as served,
                ThreadPoolExecutor(8) as pool,
            ):
                for _ in range(3):
                    together = pool.map(ask, [served] * 8, range(8))
                    for (text, odds), (own_text, own_odds) in zip(together, alone, strict=True):
                        self.assertEqual(text, own_text)
                        self.assertLess(max(abs(a - b) for a, b in zip(odds, own_odds, strict=True)), 1e-3)
