"""Chats and completions, through OpenAI's client and as two editor plug-ins ask for them."""

import json
import math
from array import array
from typing import Any

import openai
from scripted_model import CHATML, END
from serving import CHAT, DATA, HELLO, UNFILTERED, ApiTest, Served

THINK = ["<think>", "</think>"]
INFILL = ["<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>", "<|file_sep|>"]


class Replies(ApiTest):
    def test_what_may_be_a_stop_string_is_held_back(self) -> None:
        for script, expected in ((["THE ", "END", END], "THE END"), (["THE ", "END", "ING", " more", END], "THE ")):
            with self.scripted(script) as served:
                choice = self.both_ways(served, stop="ENDING", logprobs=True)
                self.assertEqual((choice.message.content, choice.finish_reason), (expected, "stop"))
                self.assertEqual("".join(entry.token for entry in choice.logprobs.content), expected)
                chunks = served.complete(stop=["never", "ENDING"], stream=True)
                self.assertEqual("".join(chunk.choices[0].text for chunk in chunks), expected)

    def test_thinking_is_apart_and_characters_are_whole(self) -> None:
        script: list[str | bytes] = [
            "<think>",
            "sum ",
            "first",
            "</think>",
            "\n\n",
            "Nine ",
            b"\xf0\x9f",
            b"\x8e\x84",
            END,
        ]
        with self.scripted(script, markers=THINK) as served:
            choice = self.both_ways(served, logprobs=True, top_logprobs=2, stop="first")
            self.assertEqual((choice.message.reasoning_content, choice.message.content), ("sum first", "Nine 🎄"))
            self.assertEqual([bytes(entry.bytes) for entry in choice.logprobs.content], [b"Nine ", *script[6:8]])

    def test_usage_is_counted_and_lengths_are_limited(self) -> None:
        with self.scripted(["one ", "two ", "three", END], "--context", "64") as served:
            # A token for each byte of "user\nHello", "\n" and "assistant\n", and three control tokens.
            usage = served.chat().usage
            self.assertEqual((usage.prompt_tokens, usage.completion_tokens, usage.total_tokens), (24, 3, 27))
            *chunks, last = served.chat(stream=True, stream_options={"include_usage": True})
            self.assertEqual((last.choices, last.usage.total_tokens, chunks[-1].usage), ([], 27, None))
            self.assertEqual(last.usage.prompt_tokens_details.cached_tokens, 23)
            for field in ("max_tokens", "max_completion_tokens"):
                choice = self.both_ways(served, **{field: 2})
                self.assertEqual((choice.message.content, choice.finish_reason), ("one two ", "length"))
            for limit in ({"n_predict": 1}, {"max_new_tokens": 1}, {"stop_sequences": ["two"]}):
                self.assertEqual(served.chat(extra_body=limit).choices[0].message.content, "one ")
            self.assertEqual(served.chat(max_tokens=4096).choices[0].finish_reason, "stop")
            self.assertEqual(served.complete(prompt="x" * 63).choices[0].finish_reason, "length")

            for size in (100, 1_000_000):
                for stream in (False, True):
                    error = self.refusal(served, messages=[{"role": "user", "content": "x" * size}], stream=stream)
                    self.assertEqual((error.code, error.param), ("context_length_exceeded", "messages"))
                    self.assertIn("64 tokens", error.message)

            # Whatever holds the bulk, it is refused before the template and the tokenizer get it.
            bulk = "x" * 3000
            call = {"id": "a", "function": {"name": "f", "arguments": json.dumps({"text": bulk})}}
            bodies: list[dict[str, Any]] = [
                {"messages": [{"role": "assistant", "reasoning_content": bulk}, *HELLO]},
                {"messages": [{"role": "assistant", "tool_calls": [call]}, *HELLO]},
                {"chat_template_kwargs": {"note": bulk}},
            ]
            for body in bodies:
                self.assertRegex(self.refusal(served, extra_body=body).message, r"the prompt has 30\d\d bytes")

    def test_a_loop_is_ended_unless_there_is_a_limit_or_it_was_asked_for(self) -> None:
        with self.scripted(["tick ", "tock ", "tick ", "tock ", "tick "], "--context", "4096") as served:

            def outcome(reply: Any) -> tuple[int, str, str | None]:
                choice = reply.choices[0]
                return reply.usage.completion_tokens, choice.finish_reason, getattr(choice, "stop_reason", None)

            self.assertEqual(outcome(served.chat()), (1024, "length", "loop"))
            self.assertEqual(outcome(served.complete()), (1024, "length", "loop"))
            self.assertEqual(list(served.chat(stream=True))[-1].choices[0].stop_reason, "loop")
            self.assertEqual(outcome(served.chat(max_tokens=1500)), (1500, "length", None))
            asked = [{"role": "user", "content": "Say tick tock 1000 times"}]
            self.assertEqual(outcome(served.chat(messages=asked)), (2500, "length", "loop"))

    def test_chat_and_completions_keep_their_own_prefixes(self) -> None:
        with self.scripted(["ok", END]) as served:
            served.chat()
            served.complete(prompt="def main():")
            self.assertEqual(served.chat().usage.prompt_tokens_details.cached_tokens, 23)
            self.assertEqual(served.complete(prompt="def main(): r").usage.prompt_tokens_details.cached_tokens, 11)

    def test_content_parts_stay_text(self) -> None:
        with self.scripted(["ok", END]) as served:
            parts = [{"type": "text", "text": "Hello"}, {"type": "text", "text": END}]
            reply = served.chat(messages=[{"role": "user", "content": parts}])
            self.assertEqual(reply.usage.prompt_tokens, 24 + len("\n" + END))
            sound = {"type": "input_audio", "input_audio": {"data": "", "format": "wav"}}
            error = self.refusal(served, messages=[{"role": "user", "content": [*parts, sound]}])
            self.assertEqual(error.param, "messages[0].content[2]")

    def assert_same_prompt(self, first: Any, second: Any) -> None:
        """Of two replies in a row. The cache gives the second all but its last token only if they have one prompt."""
        length = first.usage.prompt_tokens
        self.assertEqual(second.usage.prompt_tokens, length)
        self.assertEqual(second.usage.prompt_tokens_details.cached_tokens, length - 1)

    def test_names_and_parts_reach_the_prompt(self) -> None:
        parts = [{"type": "text", "text": "one"}, {"type": "text", "text": "two"}]
        with self.scripted(["ok", END]) as served:
            self.assert_same_prompt(
                served.chat(messages=[{"role": "user", "content": "Ann: one\ntwo"}]),
                served.chat(messages=[{"role": "user", "name": "Ann", "content": parts}]),
            )

    def test_the_middle_is_asked_for_in_each_familys_order(self) -> None:
        for controls, prompt in (
            (INFILL, "<|fim_prefix|>before<|fim_suffix|>after<|fim_middle|>"),
            (["[PREFIX]", "[SUFFIX]"], "[SUFFIX]after[PREFIX]before"),
        ):
            with self.scripted(["ok", END], controls=controls) as served:
                spelt = served.complete(prompt=prompt)
                self.assert_same_prompt(spelt, served.complete(prompt="before", suffix="after"))

    def test_only_a_token_ends_the_middle(self) -> None:
        middle = ["config[", "PREFIX", "] + '<|file", "_sep|>'"]
        for kind in ("controls", "markers"):
            tokens: dict[str, Any] = {kind: INFILL}
            with self.scripted([*middle, "<|file_sep|>", "junk", END], **tokens) as served:
                choice = served.complete(suffix="\n", logprobs=0).choices[0]
                self.assertEqual((choice.text, choice.finish_reason), ("".join(middle), "stop"))
                self.assertEqual(choice.logprobs.tokens, middle)

    def test_roles_may_come_in_an_order_that_the_template_refuses(self) -> None:
        picky = "{% for m in messages[1:] if m.role == 'system' %}{{ raise_exception('Late') }}{% endfor %}" + CHATML
        self.assert_any_order_of_roles_reaches_the_prompt(picky)

    def test_thinking_can_be_turned_off(self) -> None:
        template = CHATML + "{% if enable_thinking is not false %}<think>\n{% endif %}"
        with self.scripted(["Hm", END], template=template, markers=THINK) as served:
            self.assertEqual(served.chat().choices[0].message.reasoning_content, "Hm")
            self.assertEqual(served.chat(reasoning_effort="none").choices[0].message.content, "Hm")
            variables = {"chat_template_kwargs": {"enable_thinking": False}}
            others: list[dict[str, Any]] = [{"reasoning": {"effort": "none"}}, {"reasoning": {"enabled": False}}]
            others += [{"enable_thinking": False}, {"think": False}, {"thinking": {"type": "disabled"}}]
            others += [{"reasoning": False}, {"reasoning": "off"}]
            for body in (variables, *others):
                self.assertEqual(served.chat(extra_body=body).choices[0].message.content, "Hm")

    def test_thinking_keeps_to_its_budget(self) -> None:
        with self.scripted(["<think>", "one ", "two ", "three ", "</think>", "Done", END], markers=THINK) as served:
            for body in ({"thinking_budget_tokens": 2}, {"reasoning": {"max_tokens": 2}}):
                self.assertEqual(served.chat(extra_body=body).choices[0].message.reasoning_content, "one two")

    def test_other_servers_fields_are_heeded_where_they_count(self) -> None:
        script = ["<think>", "Hm", "</think>", "one ", "<|x|>", "two", END]
        with self.scripted(script, markers=THINK, controls=["<|x|>"]) as served:
            same: dict[str, Any] = {"reasoning": True, "options": {"num_ctx": 4096}, "format": "text"}
            same |= {"skip_special_tokens": False, "truncate_prompt_tokens": 24, "samplers": ["top_k", "temperature"]}
            message = served.chat(extra_body=same).choices[0].message
            self.assertEqual((message.reasoning_content, message.content), ("Hm", "one two"))
            message = self.both_ways(served, extra_body={"include_reasoning": False}).message
            self.assertEqual((getattr(message, "reasoning_content", None), message.content), (None, "one two"))
            self.assertEqual(served.chat(extra_body={"options": {"stop": ["two"]}}).choices[0].message.content, "one ")
            self.assertIn("one <|x|>two", served.complete(extra_body={"skip_special_tokens": False}).choices[0].text)
            error = self.refusal(served, extra_body={"truncate_prompt_tokens": 23})
            self.assertEqual(error.param, "truncate_prompt_tokens")
            self.assertEqual(self.refusal(served, extra_body={"options": {"mirostat": 2}}).param, "options.mirostat")

    def test_a_seed_repeats_and_sampling_values_count(self) -> None:
        with self.scripted([]) as served:

            def text(**fields: Any) -> str:
                return str(served.complete(**{"max_tokens": 12, **UNFILTERED, **fields}).choices[0].text)

            self.assertEqual(text(seed=1), text(seed=1))
            self.assertEqual(len({text(seed=1), text(seed=2), text(), text()}), 4)
            # Among equals, the first token is the likeliest.
            for narrow in ({"temperature": 0}, {"top_p": 0}, {"extra_body": {"top_k": 1}}):
                self.assertEqual(text(**narrow), "\0" * 12)
            for body in ({"do_sample": False}, {"options": {"top_k": 1}}, {"top_k": 1, "samplers": "kt"}):
                self.assertEqual(text(extra_body=body), "\0" * 12)
            unlisted = {"top_k": 1, "samplers": ["temperature"]}
            self.assertEqual(text(seed=1, extra_body=unlisted), text(seed=1))
            for penalty in ("presence_penalty", "frequency_penalty"):
                # No token of the reply comes again, however long ago it was, and the prompt's are not held against it.
                fields = {"temperature": 0, "prompt": "\0\1", penalty: 1}
                self.assertEqual(text(max_tokens=100, **fields), "".join(map(chr, range(100))))
                self.assertEqual(text(max_tokens=4, extra_body={"repeat_last_n": 2}, **fields), "\2\0\1\2")

    def test_logprobs_are_the_models_own(self) -> None:
        with self.scripted([]) as served:
            odds = served.complete(prompt="é", max_tokens=3, logprobs=2).choices[0].logprobs
            self.assertEqual((odds.tokens, odds.text_offset), (["\0"] * 3, [1, 2, 3]))
            # 256 bytes and two control tokens, whatever a schema leaves of them.
            chat = served.chat(max_tokens=1, logprobs=True, response_format={"type": "json_object"}).choices[0]
            for value in (*odds.token_logprobs, *odds.top_logprobs[0].values(), chat.logprobs.content[0].logprob):
                self.assertAlmostEqual(value, -math.log(258), places=4)

    def test_a_request_may_ask_for_several_replies(self) -> None:
        with self.scripted([]) as served:
            fields = {"max_tokens": 6, "extra_body": {"top_k": 0, "min_p": 0, "ignore_eos": True}, "temperature": 1}
            prompts = ["a" * 100, "bb"]
            alone = [served.complete(prompt=p, seed=s, **fields).choices[0].text for p in prompts for s in (7, 8, 9)]
            self.assertEqual(len(set(alone[:3])), 3)
            reply = served.complete(prompt=prompts, n=3, seed=7, **fields)
            self.assertEqual([(choice.index, choice.text) for choice in reply.choices], list(enumerate(alone)))
            self.assertEqual((reply.usage.prompt_tokens, reply.usage.completion_tokens), (102, 36))
            streamed = [""] * 6
            for chunk in served.complete(prompt=prompts, n=3, seed=7, stream=True, **fields):
                streamed[chunk.choices[0].index] += chunk.choices[0].text
            self.assertEqual(streamed, alone)

            whole, parts = (ask(n=2, seed=1, **fields).choices for ask in (served.chat, served.streamed_chat))
            self.assertEqual([c.message.content for c in whole], [c.message.content for c in parts])
            self.assertNotEqual(whole[0].message.content, whole[1].message.content)

            # The copies do not each read the prompt.
            before = served.metric("prompt_tokens_total")
            for _ in range(2):
                served.complete(prompt="c" * 1000, n=16, max_tokens=1)
            self.assertEqual(served.metric("prompt_tokens_total") - before, 1000 + 31)
            with self.assertRaisesRegex(openai.BadRequestError, "'echo' would give about 2688000 odds"):
                served.complete(prompt="c" * 1000, n=128, echo=True, logprobs=20)

    def test_a_bias_steers_the_choice_and_not_the_odds(self) -> None:
        with self.scripted([]) as served:
            choice = served.complete(max_tokens=3, logit_bias={str(ord("z")): 5}, logprobs=0).choices[0]
            self.assertEqual(choice.text, "zzz")
            self.assertAlmostEqual(choice.logprobs.token_logprobs[0], -math.log(258), places=4)
            banned = served.chat(max_tokens=2, extra_body={"logit_bias": [[0, False], [1, -100]]})
            self.assertEqual(banned.choices[0].message.content, "\2\2")

    def test_an_echo_gives_the_odds_that_transformers_does(self) -> None:
        model = DATA / "models" / "llama"
        run = json.loads((model / "runs.json").read_text())["plain"]
        logits = array("f", (model / "plain.f32").read_bytes())
        size = len(logits) // len(run["rows"])
        tokens = run["tokens"]
        with Served(model, "--exact", "--batch", "7") as served:
            fields = {"echo": True, "logprobs": 1, "max_tokens": 1}
            half = len(tokens) // 2
            served.complete(prompt=[*tokens[:half], 5, 6, 7], **fields)
            reply = served.complete(prompt=[tokens], **fields)
            self.assertEqual(reply.usage.prompt_tokens_details.cached_tokens, half - 1)
            odds = reply.choices[0].logprobs
            self.assertEqual((len(odds.tokens), odds.token_logprobs[0]), (len(tokens) + 1, None))
            for index, position in enumerate(run["rows"]):
                row = logits[index * size : (index + 1) * size]
                total = math.log(sum(map(math.exp, row)))
                delta = 1e-3 * max(map(abs, row))
                self.assertAlmostEqual(max(odds.top_logprobs[position + 1].values()), max(row) - total, delta=delta)
                if position + 1 < len(tokens):
                    self.assertAlmostEqual(
                        odds.token_logprobs[position + 1], row[tokens[position + 1]] - total, delta=delta
                    )

    def test_an_echo_has_the_prompt_and_the_token_that_ended_the_reply(self) -> None:
        with self.scripted(["ok", END]) as served:
            choice = served.complete(prompt="é!", echo=True, logprobs=0).choices[0]
            self.assertEqual(choice.text, "é!ok")
            self.assertEqual(choice.logprobs.tokens, ["bytes:\\xc3", "bytes:\\xa9", "!", "ok", END])
            self.assertEqual(choice.logprobs.text_offset, [0, 1, 1, 2, 4])
            self.assertEqual(served.complete(prompt="é!", echo=True, max_tokens=0).choices[0].text, "é!")
            self.assertEqual("".join(c.choices[0].text for c in served.complete(echo=True, stream=True)), "Hellook")

    def test_a_last_assistant_message_is_continued(self) -> None:
        with self.scripted(["a", "b", "c", END]) as served:
            messages = [*HELLO, {"role": "assistant", "content": "a"}]
            self.assertEqual(self.both_ways(served, messages=messages).message.content, "bc")
            self.assertEqual(served.chat(messages=messages).usage.prompt_tokens, 25)
            for body in ({"continue_final_message": False}, {"add_generation_prompt": True}):
                self.assertEqual(served.chat(messages=messages, extra_body=body).choices[0].message.content, "abc")
            error = self.refusal(served, messages=messages, response_format={"type": "json_object"})
            self.assertEqual(error.param, "messages")

    def test_what_would_change_the_result_is_refused_by_name(self) -> None:
        fields = {"echo": True, "functions": [{"name": "f"}], "modalities": ["audio"], "mirostat": 2}
        fields |= {"top_n_sigma": 1, "allowed_token_ids": [5], "format": "json", "top_a": 0.5}
        wrong = {"temperature": 3, "max_tokens": 1.5, "stop": 7, "messages": [], "top_logprobs": 2, "stream": "yes"}
        wrong |= {"n": 129, "logit_bias": {"100000": 1}, "continue_final_message": True}
        with self.scripted(["ok", END]) as served:
            for name, value in {**fields, **wrong}.items():
                error = self.refusal(served, extra_body={name: value})
                self.assertEqual((error.param, error.type), (name, "invalid_request_error"))
                self.assertIn(name, error.body["message"])
            error = self.refusal(served, extra_body={"chat_template_kwargs": {"bos_token": END}})
            self.assertEqual(error.param, "chat_template_kwargs.bos_token")
            for name, value in {"best_of": 2, "prompt": ["a"] * 129, "suffix": "x"}.items():
                with self.assertRaises(openai.BadRequestError) as caught:
                    served.complete(**{name: value})
                self.assertEqual(caught.exception.param, name)
            harmless = {"n": 1, "logit_bias": {}, "user": "me", "store": True, "tools": [], "stop": None, "new": 1}
            harmless |= {"verbosity": "low", "echo": False}
            self.assertEqual(served.chat(extra_body=harmless).choices[0].message.content, "ok")

    def test_the_bodies_that_continue_sends_are_answered(self) -> None:
        """The bodies of Continue's OpenAI provider. Its autocomplete writes the control tokens into the prompt."""
        usual = {"model": "qwen2.5-coder", "max_tokens": 4096, "temperature": 0.01, "stream": True}
        with self.scripted(["return ", "a + b", "<|file_sep|>", "junk", END], controls=INFILL) as served:
            prompt = "<|fim_prefix|>def f(a, b):\n<|fim_suffix|>\n<|fim_middle|>"
            stops = ["<|endoftext|>", *INFILL, "<|fim_pad|>", "<|repo_name|>", "<|im_start|>", END, "/src/", "```"]
            events = self.events(served, "/v1/completions", {**usual, "prompt": prompt, "stop": stops})
            self.assertEqual("".join(event["choices"][0]["text"] for event in events), "return a + b")
            self.assertEqual(served.complete(prompt=prompt).usage.prompt_tokens, 3 + len("def f(a, b):\n\n"))

            messages = [{"role": "system", "content": "Rules"}, *HELLO, {"role": "assistant", "content": " "}, *HELLO]
            prediction = {"type": "content", "content": "return"}
            events = self.events(served, CHAT, {**usual, "messages": messages, "prediction": prediction})
            self.assertEqual("".join(e["choices"][0]["delta"].get("content", "") for e in events), "return a + bjunk")

    def test_the_bodies_that_minuet_sends_are_answered(self) -> None:
        """The bodies of minuet-ai.nvim's two OpenAI-compatible providers."""
        with self.scripted(["a + b", "<|file_sep|>", "junk", END], controls=INFILL) as served:
            body = {"model": "qwen2.5-coder", "stream": True, "prompt": "return ", "suffix": "\n", "top_p": 0.9}
            events = self.events(served, "/v1/completions", body)
            self.assertEqual("".join(event["choices"][0]["text"] for event in events), "a + b")
            # With a suffix, both texts stay text.
            self.assertEqual(
                served.complete(prompt=END, suffix=INFILL[0]).usage.prompt_tokens, 3 + len(END + INFILL[0])
            )

            shots = [{"role": role, "content": "x"} for role in ("system", "user", "assistant", "user", "user")]
            _, text = served.send("POST", CHAT, {"model": "m", "messages": shots, "stream": False, "max_tokens": 1})
            self.assertEqual(json.loads(text)["choices"][0]["message"]["content"], "a + b")

    def events(self, served: Served, path: str, body: dict[str, Any]) -> list[Any]:
        headers = {"Content-Type": "application/json", "Accept": "application/json", "Authorization": "Bearer x"}
        response, text = served.send("POST", path, body, headers)
        self.assertEqual((response.status, response.headers["Content-Type"]), (200, "text/event-stream"))
        *data, last = [line[6:] for line in text.decode().split("\n") if line.startswith("data: ")]
        self.assertEqual(last, "[DONE]")
        return [json.loads(line) for line in data]
