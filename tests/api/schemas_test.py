"""JSON schemas, judged by the jsonschema package."""

import itertools
import json
import time
from collections.abc import Sequence

import jsonschema
from sample_schemas import SAMPLES, Json, record, response_format, some, text, whole
from scripted_model import CHATML, END
from serving import UNFILTERED, ApiTest


def distinct(items: Json, **more: int) -> Json:
    return {"type": "array", "items": items, "uniqueItems": True, **more}


def matching(pattern: str, **lengths: int) -> Json:
    return {"type": "string", "pattern": pattern, **lengths}


AWKWARD: list[Json] = [
    {},
    {"type": "integer", "exclusiveMinimum": -3, "exclusiveMaximum": 2.5},
    {"type": "integer", "minimum": 95, "maximum": 12345},
    {"type": "integer", "maximum": -(2**62) - 1},
    {"type": "number", "minimum": -0.25, "exclusiveMaximum": 0.1},
    {"type": "number", "exclusiveMinimum": 9.99, "maximum": 100},
    {"type": "number", "minimum": 1e-12, "maximum": 2e-12},
    {"type": "string", "minLength": 2, "maxLength": 2},
    {"type": "string", "pattern": r'^(?:[一-龥]{2}|"\\\n|[^a-y\d]x?)$'},
    {"type": "string", "pattern": r"^a.b"},
    *({"type": "string", "format": name} for name in ("date", "ipv4", "ipv6", "uuid", "email")),
    {"type": "string", "enum": ["a", "b", "long", 1], "maxLength": 2},
    {"enum": [{"a": [1, None]}, 1.5, False]},
    {"type": "array", "prefixItems": [{"type": "null"}, whole(0, 1)], "items": text(1), "minItems": 1, "maxItems": 4},
    {"type": "object", "properties": {"never": False, "a": whole(0, 1), "b": whole(0, 1)}, "required": ["c"]},
    record(value=whole(-50, 50), next={"anyOf": [{"$ref": "#"}, {"type": "null"}]}),
    {"anyOf": [some({"$ref": "#"}, 0, 1), {"type": "null"}]},
    distinct({"enum": [f"tag {index}" for index in range(256)]}, minItems=250),
    distinct({"enum": [1, 1.0, True, "1", [1], [1.0], {"a": 1, "b": 2}, {"b": 2, "a": 1}]}, minItems=5),
    distinct({"anyOf": [whole(0, 3), {"enum": [2, "a", "long"], "maxLength": 2}, {"type": ["null"]}]}, minItems=6),
    distinct(text(3), maxItems=1),
    {"enum": [[True, True], [True, False], [False]], "items": {"type": "boolean"}, "uniqueItems": True},
    *({"type": "integer", "multipleOf": divisor} for divisor in (7, 499, 1024, 86400, 10**6)),
    {"type": "number", "multipleOf": 3, "exclusiveMaximum": -(10**20)},
    {**whole(1, 3 * 10**12), "multipleOf": 10**9 + 7},
    {"enum": [4, 5, 7.5, 10, "a"], "multipleOf": 5},
    matching("^[a-z]+$", minLength=3, maxLength=50000),
    matching(r"\d一", minLength=4, maxLength=6),
    matching(r'^("|\n\n)*x{2,}$', minLength=9),
    *({"type": "string", "format": name, "minLength": 12, "maxLength": 14} for name in ("email", "ipv4")),
    {"type": "string", "format": "uri", "maxLength": 255},
]


def words(letters: str, longest: int) -> list[str]:
    return ["".join(word) for size in range(longest + 1) for word in itertools.product(letters, repeat=size)]


def lists(items: list[object], longest: int) -> list[list[object]]:
    return [list(each) for size in range(longest + 1) for each in itertools.product(items, repeat=size)]


# Schemas that few values fit, each with some values among which are all of those.
NARROW: list[tuple[Json, Sequence[object]]] = [
    (distinct({"enum": ["a", "ab", 1]}), lists(["a", "ab", 1], 4)),
    (distinct({"type": ["boolean", "null"]}, minItems=2, maxItems=2), lists([True, False, None], 3)),
    (distinct({**whole(-4, 6), "exclusiveMaximum": 6, "multipleOf": 3}, maxItems=2), lists([*range(-6, 8)], 3)),
    ({**whole(-30, 105), "multipleOf": 7}, range(-200, 200)),
    ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1000, "multipleOf": 125}, range(-2000, 2000)),
    ({**whole(85, 215), "allOf": [{"multipleOf": 4}, {"multipleOf": 6.0}]}, range(300)),
    (matching("^(ab|c)+$", minLength=3, maxLength=4), words("abc", 6)),
    (matching("^(a*b?)*c$", maxLength=3), words("abc", 5)),
    (matching("^a{1,3}(bc){0,2}$", minLength=4), words("abc", 7)),
]


def validate(reply: str, schema: Json) -> None:
    jsonschema.validate(json.loads(reply), schema, format_checker=jsonschema.FormatChecker())


class Schemas(ApiTest):
    def test_a_random_model_fits_every_schema(self) -> None:
        with self.scripted([]) as served:
            for schema in [*SAMPLES.values(), *AWKWARD]:
                replies = set()
                for seed in range(12):
                    choice = served.chat(response_format=response_format(schema), seed=seed, **UNFILTERED).choices[0]
                    with self.subTest(schema=schema, reply=choice.message.content):
                        self.assertEqual(choice.finish_reason, "stop")
                        validate(choice.message.content, schema)
                    replies.add(choice.message.content)
                self.assertGreater(len(replies), 1, schema)

    def test_every_number_in_a_range_can_be_written(self) -> None:
        schema = some({"type": "integer", "exclusiveMinimum": -3, "maximum": 11.5}, 1000, 1000)
        with self.scripted([], "--context", "32768") as served:
            reply = served.chat(response_format=response_format(schema), seed=1, **UNFILTERED)
            self.assertEqual(set(json.loads(reply.choices[0].message.content)), set(range(-2, 12)))

    def test_a_narrow_schema_gives_just_the_values_that_fit(self) -> None:
        with self.scripted([], "--context", "65536") as served:
            for schema, candidates in NARROW:
                fits = jsonschema.Draft202012Validator(schema).is_valid
                wanted = {json.dumps(value) for value in candidates if fits(value)}
                written: set[str] = set()
                # The rarest value comes about once in 200.
                for seed in range(8):
                    many = response_format(some(schema, 400, 400))
                    reply = served.chat(response_format=many, seed=seed, **UNFILTERED).choices[0].message.content
                    written |= {json.dumps(value) for value in json.loads(reply)}
                    if written >= wanted:
                        break
                with self.subTest(schema=schema):
                    self.assertEqual(written, wanted)

    def test_what_fits_is_left_as_it_is(self) -> None:
        script = ['{\n  "a', '": -1.5e3,', '\n  "b": "\\u00e9\\ud83c\\udf84 é\\n', '",\n  "c": [true, {}]', "\n}"]
        with self.scripted([*script, END]) as served:
            schema = record(a={"type": "number"}, b=text(5), c={"type": "array"})
            for wanted in (response_format(schema), {"type": "json_object"}):
                self.assertEqual(self.both_ways(served, response_format=wanted).message.content, "".join(script))

    def test_white_space_is_bounded(self) -> None:
        # Greedy among equals, this model writes a tab or a line break wherever it may.
        with self.scripted([]) as served:
            choice = served.chat(response_format=response_format(record(a={"type": "null"})), max_tokens=200).choices[0]
            self.assertEqual(json.loads(choice.message.content), {"a": None})
            self.assertIn("\t\t", choice.message.content)

    def test_thinking_is_free_of_the_schema(self) -> None:
        thought = ["Not ", "JSON: <", "{", "</th", "ink>", "\n\n"]
        answer = ["Sure! ", END]
        tags = ["<|start|>", "<|channel|>", "<|message|>", "<|end|>"]
        channel = ["<|channel|>", "analysis", "<|message|>", "Hm", "<|end|>"]
        cases: list[tuple[str, list[str], list[str], str]] = [
            (CHATML + "<think>\n", [*thought, "</think>", *answer], ["<think>", "</think>"], "Not JSON: <{</think>"),
            (CHATML, ["<think>", "\nHm", "</think>", *answer], ["<think>", "</think>"], "Hm"),
            (CHATML + "<think>\n", [*thought, *answer], [], "Not JSON: <{"),
            (CHATML + "<|start|>assistant", [*channel, *answer], tags, "Hm"),
        ]
        for template, script, markers, thinking in cases:
            controls = [tag for tag in markers if "|" in tag]
            with self.scripted(script, template=template, controls=controls, markers=markers) as served:
                message = self.both_ways(served, response_format=response_format(record(n={"const": 9}))).message
                self.assertEqual((message.reasoning_content, json.loads(message.content)), (thinking, {"n": 9}))

    def test_what_cannot_be_enforced_is_refused_by_name(self) -> None:
        refused: Json = {
            "not": {"type": "null"},
            "uniqueItems": True,
            "multipleOf": 0.5,
            "patternProperties": {"^a": {}},
            "pattern": "^(?=a)a$",
            "format": "regex",
            "oneOf": [{"type": "integer"}, {"minimum": 2}],
            "$ref": "other.json",
            "type": "text",
            "minLength": "two",
        }
        with self.scripted([]) as served:
            for keyword, value in refused.items():
                error = self.refusal(served, response_format=response_format(record(a={keyword: value})))
                self.assertEqual(error.param, "response_format.json_schema.schema")
                self.assertIn(f'"{keyword}"', error.body["message"])
            for empty in (
                whole(2, 1),
                record(a={"$ref": "#"}),
                record(a={"enum": []}),
                distinct({"type": "boolean"}, minItems=3),
                {**whole(8, 13), "multipleOf": 7},
                matching("^(ab)+$", minLength=3, maxLength=3),
            ):
                self.assertIn("No value fits", self.refusal(served, response_format=response_format(empty)).message)

    def test_what_is_past_a_limit_is_soon_refused_by_name(self) -> None:
        refused: list[tuple[str, Json]] = [
            ("uniqueItems", distinct(whole(0, 256))),
            ("uniqueItems", distinct(whole(0, 10**17))),
            ("uniqueItems", distinct(text(1), maxItems=2)),
            ("uniqueItems", {**distinct({"type": "boolean"}), "prefixItems": [{"const": True}]}),
            *(("multipleOf", {"type": "integer", "multipleOf": bad}) for bad in (9973, 10**9 + 7, 10**30, 0, -2, "2")),
            ("multipleOf", {"allOf": [{"multipleOf": 2**40}, {"multipleOf": 3**30}]}),
            ("multipleOf", {"type": "integer", "multipleOf": 499, "maximum": 1e300}),
            ("pattern", matching("^[a-z]+$", maxLength=10**6)),
            ("pattern", matching("^[a-z]+$", minLength=2**40)),
            ("pattern", matching("^((a?){9999}){9999}$", maxLength=5)),
            ("pattern", matching("a.{2000}", maxLength=9000)),
            ("format", {"format": "ipv6", "maxLength": 5}),
        ]
        with self.scripted([]) as served:
            for keyword, schema in refused:
                with self.subTest(schema=schema):
                    started = time.monotonic()
                    error = self.refusal(served, response_format=response_format(schema))
                    self.assertIn(f'"{keyword}" cannot', error.body["message"])
                    self.assertLess(time.monotonic() - started, 10)

    def test_an_endlessly_ambiguous_schema_costs_only_its_request(self) -> None:
        twins = {"anyOf": [some({"$ref": "#"}, 1, most) for most in (2, 3, 4)] + [{"type": "null"}]}
        with self.scripted([]) as served:
            body = {"messages": [{"role": "user", "content": ""}], "response_format": response_format(twins)}
            response, said = served.send("POST", "/v1/chat/completions", {**body, "temperature": 0})
            self.assertEqual(response.status, 400)
            self.assertIn(b"too ambiguous", said)
            self.assertEqual(served.chat(max_tokens=1).choices[0].finish_reason, "length")
