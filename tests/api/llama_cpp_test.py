"""The routes and fields that llama.cpp's users expect."""

from typing import Any

from scripted_model import CHATML, END
from serving import CHAT, HELLO, ApiTest, events_in

INFILL = ["<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>", "<|file_sep|>"]


class LlamaCpp(ApiTest):
    def test_text_becomes_tokens_and_comes_back(self) -> None:
        with self.scripted([]) as served:
            tokens = served.json("/tokenize", {"content": "aé" + END})["tokens"]
            self.assertEqual(tokens, [*"aé".encode(), 257])
            self.assertEqual(served.json("/detokenize", {"tokens": tokens}), {"content": "aé" + END})
            self.assertEqual(
                served.json("/tokenize", {"content": END, "parse_special": False})["tokens"], [*END.encode()]
            )
            pieces = served.json("/tokenize", {"content": "aé", "with_pieces": True})["tokens"]
            self.assertEqual(pieces[:2], [{"id": 97, "piece": "a"}, {"id": 195, "piece": [195]}])
            self.assertIn("tokens[0]", served.json("/detokenize", {"tokens": [258]}, 400)["error"]["message"])

    def test_the_context_and_the_defaults_are_told(self) -> None:
        with self.scripted([], "--context", "300", "--parallel", "3", "--top-k", "7") as served:
            props = served.json("/props")
            settings = props["default_generation_settings"]
            self.assertEqual((settings["n_ctx"], settings["params"]["top_k"], props["total_slots"]), (300, 7, 3))
            self.assertEqual((props["chat_template"], props["eos_token"]), (CHATML, END))
            (model,) = served.json("/v1/models")["data"]
            self.assertEqual(
                (model["context_length"], model["meta"]["n_ctx"], model["meta"]["n_ctx_train"]), (300, 300, 8192)
            )

    def test_timings_and_metrics_count_the_work(self) -> None:
        with self.scripted(["one ", "two ", "three", END]) as served:
            body = {"messages": HELLO, "temperature": 0}
            whole = served.json(CHAT, body)["timings"]
            streamed = events_in(served.send("POST", CHAT, {**body, "stream": True})[1])[-1]["timings"]
            counts = [[timings[key] for key in ("cache_n", "prompt_n", "predicted_n")] for timings in (whole, streamed)]
            self.assertEqual(counts, [[0, 24, 3], [23, 1, 3]])
            self.assertAlmostEqual(whole["predicted_per_second"] * whole["predicted_ms"], 3000, places=3)
            names = ("prompt_tokens_total", "tokens_predicted_total", "requests_processing")
            self.assertEqual([served.metric(name) for name in names], [25, 6, 0])

    def test_the_body_that_llama_vim_sends_is_answered(self) -> None:
        body: dict[str, Any] = {"input_prefix": "def f():\n", "prompt": "    x = ", "input_suffix": "\n", "top_k": 1}
        body |= {
            "input_extra": [{"filename": "a.py", "text": END, "time": 1}],
            "samplers": ["top_k", "top_p", "infill"],
        }
        body |= {"n_predict": 128, "cache_prompt": True, "t_max_prompt_ms": 500, "t_max_predict_ms": 60_000}
        script = ["1\n", "\n ", "   y = 2\n  ", "z = 3", "<|file_sep|>", "junk", END]
        with self.scripted(script, controls=INFILL) as served:
            reply = served.json("/infill", body)
            self.assertEqual((reply["content"], reply["stop_type"]), ("".join(script[:4]), "eos"))
            # The other file stays text.
            self.assertEqual(reply["tokens_evaluated"], 5 + len(f"a.py\n{END}\ndef f():\n    x = \n"))

            narrowed = {**body, "n_indent": 4, "response_fields": ["content", "timings/prompt_n", "nothing/here"]}
            self.assertEqual(served.json("/infill", narrowed), {"content": "1\n\n    y = 2\n", "timings/prompt_n": 1})
            events = events_in(served.send("POST", "/infill", {**body, "n_indent": 4, "stream": True})[1])
            self.assertEqual(
                ("".join(event["content"] for event in events), events[-1]["stop"]), ("1\n\n    y = 2\n", True)
            )

            reply = served.json("/completion", {"prompt": "Hi", "temperature": 0, "stop": ["y ="]})
            self.assertEqual(
                (reply["content"], reply["stop_type"], reply["stopping_word"]), ("1\n\n    ", "word", "y =")
            )

    def test_a_reply_that_is_out_of_time_ends_with_its_line(self) -> None:
        with self.scripted(["tick ", "tock\n", "tick ", "tock\n", "tick "], "--context", "500000") as served:
            body = {"prompt": "Hi", "temperature": 0, "n_predict": 400_000, "t_max_predict_ms": 1}
            self.assertRegex(served.json("/completion", body)["content"], r"\A(tick tock\n){1,100000}\Z")
