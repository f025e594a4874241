"""Embeddings and ranks, against those of sentence-transformers."""

import json
import math
import shutil

import openai
from agent_model import ANSWER, EMBEDDED, EMBEDDER, TEXTS, AgentTest
from scripted_model import END
from serving import DATA, Served

RANKER = DATA / "embedders" / "bert_reranker"


class Embeddings(AgentTest):
    def test_vectors_come_as_floats_or_base64_beside_the_chat(self) -> None:
        create = self.served.client.embeddings.create
        # The client asks for base64 unless it is told otherwise.
        for fields in ({}, {"encoding_format": "float"}):
            made = create(model="text-embedding-3-small", input=TEXTS, **fields)
            self.assert_vectors([item.embedding for item in made.data])
            self.assertEqual(self.served.chat().choices[0].message.content, ANSWER)
        self.assertEqual(
            (made.model, made.usage.prompt_tokens), ("bert", sum(len(t) + 2 for t in EMBEDDED["tokens"][:4]))
        )
        many = create(model="bert", input=TEXTS * 300).data
        self.assertEqual([item.index for item in many], list(range(1200)))
        self.assert_vectors([item.embedding for item in many[-4:]])

        start = EMBEDDED["plain"][0][:4]
        for ours, theirs in zip(
            create(model="bert", input=TEXTS[0], dimensions=4).data[0].embedding, start, strict=True
        ):
            self.assertAlmostEqual(ours, theirs / math.hypot(*start), delta=1e-3)

    def test_nothing_is_cut_or_misread_silently(self) -> None:
        for fields, words in (
            ({"input": ["a", "a " * 1000]}, "'input[1]' has more"),
            ({"input": [[1, 2, 3]]}, "check_embedding_ctx_length=False"),
            ({"input": "a " * 1000, "input_type": "document"}, "'input[0]' has more"),
            ({"input": "a", "model": "agent"}, "writes texts and cannot embed"),
            ({"input": []}, "at least one"),
            ({"input": ["a"] * 2049}, "more than 2048"),
            ({"input": "a", "dimensions": 9999}, "dimensions"),
        ):
            self.assertIn(words, self.served.json("/v1/embeddings", fields, 400)["error"]["message"])
        self.assertEqual(len(self.served.json("/v1/embeddings", {"input": "a " * 1000, "truncate": True})["data"]), 1)
        self.assertIn("cannot write", self.refusal(self.served, model="bert").message)

    def test_one_may_be_served_alone(self) -> None:
        with Served(EMBEDDER, "--exact") as served:
            self.assert_vectors([item["embedding"] for item in served.json("/embeddings/", {"input": TEXTS})["data"]])

    def test_a_librarys_model_answers_and_none_is_picked_from_several(self) -> None:
        with self.scripted(["ok", END], "--exact") as served:
            create = served.client.embeddings.create
            self.assertRaisesRegex(openai.NotFoundError, "--embedding-model", create, model="none", input="a")
            shutil.copytree(EMBEDDER, served.library / "tern-embed", ignore=shutil.ignore_patterns("*.gguf"))
            self.assert_vectors([item.embedding for item in create(model="Tern-Embed", input=TEXTS).data])
            self.assertEqual(create(model="text-embedding-3-small", input="a").model, "tern-embed")
            shutil.copytree(served.library / "tern-embed", served.library / "gull-vectors")
            self.assertEqual(create(model="gull-vectors", input="a").model, "gull-vectors")
            self.assertRaisesRegex(openai.NotFoundError, "gull-vectors.*tern-embed", create, model="any", input="a")

    def test_documents_are_ranked_as_by_a_cross_encoder(self) -> None:
        expected = json.loads((RANKER / "expected.json").read_text())
        case = expected["cases"][0]
        body = {"query": case["query"], "documents": expected["documents"]}
        order = sorted(range(len(case["logits"])), key=lambda index: -case["logits"][index])
        options = ["--exact", "--embedding-model", str(EMBEDDER), "--embedding-model", str(RANKER)]
        with self.scripted(["ok", END], *options) as served:
            ranked = served.json("/v1/rerank", body)
            self.assertEqual([result["index"] for result in ranked["results"]], order)
            self.assertEqual(ranked["usage"]["total_tokens"], sum(case["tokens"]))
            for result in ranked["results"]:
                logit = case["logits"][result["index"]]
                self.assertAlmostEqual(result["relevance_score"], 1 / (1 + math.exp(-logit)), delta=1e-4)
                self.assertEqual(result.get("truncated", False), case["is_cut"][result["index"]])

            best = expected["documents"][order[0]]
            (result,) = served.json("/v1/rerank", {**body, "top_n": 1, "return_documents": True})["results"]
            self.assertEqual(result["document"], {"text": best})
            (result,) = served.json("/rerank", {"query": case["query"], "texts": [best], "raw_scores": True})
            self.assertAlmostEqual(result["score"], max(case["logits"]), delta=1e-4)
            self.assertEqual(served.json("/v1/rerank", {"query": "a", "documents": []})["results"], [])
            self.assert_vectors([item["embedding"] for item in served.json("/v1/embeddings", {"input": TEXTS})["data"]])
