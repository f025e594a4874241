"""What only a trained model can show. They skip if it has not been downloaded."""

import datetime
import json
import os
import unittest
from pathlib import Path
from typing import Any

import pydantic
from sample_schemas import SAMPLES, response_format
from schemas_test import validate
from scripted_model import byte_alphabet
from serving import ApiTest, Served, read_until

REAL_MODEL = Path(os.environ["PARLOR_TEST_MODEL"])
REFERENCE = Path(__file__).parent / "../reference/data"


@unittest.skipUnless((REAL_MODEL / "model.safetensors").exists(), "SmolLM2-135M-Instruct has not been downloaded")
class RealModel(ApiTest):
    def test_an_empty_reply_does_not_make_the_next_one_empty(self) -> None:
        question = {"role": "user", "content": "Name a colour."}
        with Served(REAL_MODEL, "--threads", "1") as served:
            messages = [question, {"role": "assistant", "content": ""}, question]
            reply = served.chat(messages=messages, max_tokens=3)
            self.assertTrue(reply.choices[0].message.content.strip())
            self.assertEqual(
                reply.usage.prompt_tokens, served.chat(messages=[question] * 2, max_tokens=1).usage.prompt_tokens
            )

    def test_greedy_replies_are_those_of_transformers(self) -> None:
        case = json.loads((REFERENCE / "real_model.json").read_text())["several turns"]
        vocabulary = json.loads((REAL_MODEL / "tokenizer.json").read_text())["model"]["vocab"]
        alphabet = byte_alphabet()
        with Served(REAL_MODEL, "--exact") as served:
            fields = {"max_tokens": 8, "logprobs": True, "top_logprobs": 3}
            choice = self.both_ways(served, messages=case["messages"], **fields)
            spellings = ["".join(alphabet[byte] for byte in entry.bytes) for entry in choice.logprobs.content]
            self.assertEqual([vocabulary[spelling] for spelling in spellings], case["reply"][:8])

            completion = served.complete(prompt=case["prompt"], max_tokens=8, logprobs=3).choices[0]
            self.assertEqual(completion.text, choice.message.content)
            for entry, likeliest in zip(choice.logprobs.content, completion.logprobs.top_logprobs, strict=True):
                self.assertEqual(list(likeliest), [other.token for other in entry.top_logprobs])
                self.assertAlmostEqual(likeliest[entry.token], entry.logprob, delta=1e-3)

    def test_a_long_prompt_is_kept_alive_and_kept_for_a_retry(self) -> None:
        # A token at a time, this takes far longer than the test waits.
        words = [f"word{number}" for number in range(1500)]
        with Served(REAL_MODEL, "--quantize", "q8_0", "--batch", "1", "--threads", "1") as served:
            with served.begin({"prompt": " ".join(words), "stream": True}, "/v1/completions") as connection:
                self.assertNotIn(b"data: ", read_until(connection, b": keep-alive\n\n", 3))
            while not (read := int(served.metric("prompt_tokens_total"))):
                pass
            tokens = served.json("/tokenize", {"content": " ".join(words)})["tokens"]
            usage = served.complete(prompt=tokens[:read], max_tokens=1).usage
            self.assertEqual(usage.prompt_tokens_details.cached_tokens, usage.prompt_tokens - 1)

    def test_replies_fit_their_schemas(self) -> None:
        class Pet(pydantic.BaseModel):  # type: ignore[misc]
            name: str = pydantic.Field(max_length=20)
            born: datetime.date
            legs: int | None = pydantic.Field(ge=0, le=8)

        def ask(question: str) -> Any:
            return {"model": "any", "messages": [{"role": "user", "content": question}], "seed": 1, "max_tokens": 300}

        with Served(REAL_MODEL, "--quantize", "q8_0") as served:
            for question, schema in list(SAMPLES.items())[:5]:
                choice = served.chat(**ask(question), response_format=response_format(schema)).choices[0]
                validate(choice.message.content, schema)
            parsed = served.client.chat.completions.parse(**ask("Invent a pet."), response_format=Pet)
            self.assertIsInstance(parsed.choices[0].message.parsed, Pet)
