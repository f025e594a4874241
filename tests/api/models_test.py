"""Which model answers a request, and what becomes of one whose file changes."""

import json
import os
import tempfile
from pathlib import Path

import openai
from scripted_model import END, write_huge_model, write_model
from serving import ApiTest, Served


class Models(ApiTest):
    def test_library_models_load_on_demand(self) -> None:
        with self.scripted(["first", END]) as served:
            write_model(served.library / "second", ["second", END])
            write_huge_model(served.library / "huge")
            names = {model.id.split("/")[-1]: model.id for model in served.client.models.list()}
            self.assertEqual(list(names), ["scripted", "huge", "second"])
            self.assertEqual(served.client.models.retrieve(names["second"]).id, names["second"])
            self.assertRaises(openai.NotFoundError, served.client.models.retrieve, "third")

            self.assertEqual(served.chat(model=names["second"]).choices[0].message.content, "second")
            with self.assertRaises(openai.InternalServerError) as caught:
                served.chat(model=names["huge"], stream=True)
            self.assertEqual((caught.exception.status_code, caught.exception.code), (503, "insufficient_memory"))
            self.assertRegex(caught.exception.message, "huge needs .* GB of memory, and only .* is free")
            reply = served.chat(model="gpt-4o")
            self.assertEqual((reply.model, reply.choices[0].message.content), ("scripted", "first"))

    def test_a_model_that_is_cut_short_is_named_and_the_others_are_served(self) -> None:
        folder = write_model(Path(self.enterContext(tempfile.TemporaryDirectory()), "cut"), ["first", END])
        with Served(folder, "--threads", "1") as served:
            write_model(served.library / "second", ["second", END])
            (folder / "model.safetensors").write_bytes(b"")
            with self.assertRaises(openai.InternalServerError) as caught:
                served.chat()
            self.assertEqual((caught.exception.status_code, caught.exception.code), (503, "model_unavailable"))
            self.assertIn("model.safetensors was cut short", caught.exception.message)
            second = served.client.models.list().data[1].id
            self.assertEqual(served.chat(model=second).choices[0].message.content, "second")

    def test_a_name_means_its_model_however_it_is_spelt(self) -> None:
        with self.scripted(["loaded", END]) as served:
            served.chat()
            for name in ("Tern-3.1-4B-Q4_K_M", "Gull-2B-Q8_0", "Gull-2B-UD-Q4_K_XL", "gpt-oss-20b", "Модель-1B"):
                write_model(served.library / name, [name, END])
            tern = ["tern-3.1-4b-q4_k_m", "Tern-3.1-4B-Q4_K_M.GGUF", "Tern-3.1-4B", "tern3.1:4b", "Tern-3.1-4B.gguf"]
            tern += ["hf.co/owner/Tern-3.1-4B-GGUF:Q4_K_M", "tern-3.1-4b:latest"]
            for expected, names in (
                ("Tern-3.1-4B-Q4_K_M", tern),
                ("Gull-2B-Q8_0", ["gull-2b:q8_0"]),
                ("Модель-1B", ["модель-1b"]),
            ):
                for name in names:
                    reply = served.chat(model=name)
                    self.assertEqual((reply.model, reply.choices[0].message.content), (expected, expected), name)
                    self.assertEqual(served.client.models.retrieve(name).id, expected)
            for name in ("any", "gpt-4o", "openai/gpt-4", "default", "local-model", "", "SCRIPTED.gguf"):
                self.assertEqual(served.chat(model=name).choices[0].message.content, "loaded", name)

    def test_a_name_that_does_not_tell_gets_the_candidates(self) -> None:
        gulls = ["Gull-2B-Instruct-Q8_0", "Gull-2B-Instruct-UD-Q4_K_XL"]
        with self.scripted(["loaded", END]) as served:
            for name in (*gulls, "Tern-4B-Q4_0"):
                write_model(served.library / name, [name, END])
            for name in ("gull-2b-instruct", "gull", "Gull-2B-Instruct-Q6_K", "gull-2b-isntruct", "Gull-7B-Instruct"):
                with self.subTest(name), self.assertRaises(openai.NotFoundError) as caught:
                    served.chat(model=name, stream=True)
                self.assertEqual((caught.exception.code, caught.exception.param), ("model_not_found", "model"))
                self.assertIn(
                    f'Did you mean "{gulls[0]}" or "{gulls[1]}"?',
                    json.loads(caught.exception.response.text)["error"]["message"],
                )

    def test_a_name_is_not_taken_for_a_model_that_only_holds_it(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        loaded = write_model(scratch / "DeepSeek-R1-0528-Qwen3-8B-Q4_K_M", ["loaded", END])
        qwen, gemma = "Qwen_Qwen2.5-7B-Instruct-Q4_K_M", "gemma-3-4b-it-Q4_K_M"
        meant = {"Qwen3-8B": "Qwen3-8B-FP8", "Qwen/Qwen2.5-7B-Instruct": qwen, "tern-2b": "Tern-2B-GPTQ-Int4"}
        meant |= {"gull:7b": "Gull-7B-AWQ", "skua-1b": "Skua-1B-bnb-4bit", "llama3.1:8b": "Meta-Llama-3.1-8B-Q4_0"}
        alike = {"qwen2.5": qwen, "gemma-3-12b-it": gemma, "gemma3:12b": gemma, "gemma-3-it": gemma}
        with Served(loaded, "--threads", "1") as served:
            for name in (*meant.values(), gemma, "Qwen3-4B-GPT-4o-Distill-Q4_K_M", "Claude-3.5-Sonnet-Tern-9B"):
                write_model(served.library / name, [name, END])
            for name, model in meant.items():
                self.assertEqual(served.chat(model=name).choices[0].message.content, model)
            for name, model in alike.items():
                with self.subTest(name), self.assertRaises(openai.NotFoundError) as caught:
                    served.chat(model=name)
                self.assertIn(model, caught.exception.message)
            for name in ("gpt-4o", "claude-3.5-sonnet", "deepseek-r1"):
                self.assertEqual(served.chat(model=name).choices[0].message.content, "loaded")

    def test_a_request_gets_the_file_that_is_now_at_the_path(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with Served(write_model(scratch / "own", ["old", END]), "--threads", "1") as served:
            for folder in (scratch / "own", write_model(served.library / "guest", ["old", END])):
                self.assertEqual(served.chat(model=folder.name).choices[0].message.content, "old")
                for file in write_model(scratch / f"next-{folder.name}", ["new", "er", END]).iterdir():
                    file.replace(folder / file.name)
                self.assertEqual(served.chat(model=folder.name).choices[0].message.content, "newer")
            (scratch / "own/model.safetensors").unlink()
            self.assertEqual(served.chat().choices[0].message.content, "newer")
            (scratch / "own").rename(scratch / "moved")
            self.assertEqual(served.chat().choices[0].message.content, "newer")

    def test_a_reply_runs_on_when_its_file_is_replaced(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        other = write_model(scratch / "other", [])
        with Served(write_model(scratch / "own", []), "--threads", "1") as served:
            chunks = served.chat(stream=True, max_tokens=3000)
            next(chunk for chunk in chunks if chunk.choices[0].delta.content)
            (other / "model.safetensors").replace(scratch / "own/model.safetensors")
            self.assertEqual([chunk.choices[0].finish_reason for chunk in chunks][-1], "length")

    def test_a_file_that_has_changed_is_loaded_again_for_the_next_request(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        other = write_model(scratch / "other", ["new", "er", END])
        with Served(write_model(scratch / "own", ["old", END]), "--threads", "1") as served:
            for folder in (scratch / "own", write_model(served.library / "guest", ["old", END])):
                weights = folder / "model.safetensors"
                self.assertEqual(served.chat(model=folder.name).choices[0].message.content, "old")
                os.utime(weights, (1, 1))
                self.assertEqual(served.chat(model=folder.name).choices[0].message.content, "old")
                os.utime(weights, (2, 2))
                self.assertEqual(served.streamed_chat(model=folder.name).choices[0].message.content, "old")

                weights.write_bytes(b"")
                for _ in range(2):
                    with self.assertRaises(openai.InternalServerError) as caught:
                        served.chat(model=folder.name)
                    self.assertIn("model.safetensors", caught.exception.message)
                for file in other.iterdir():
                    (folder / file.name).write_bytes(file.read_bytes())
                self.assertEqual(served.complete(model=folder.name).choices[0].text, "newer")
