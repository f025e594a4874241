"""Calls of tools, in each family's own syntax. The templates are minimal ones, which only show the family."""

import datetime
import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import jsonschema
import pydantic
from sample_schemas import Json, record, response_format, some, text, whole
from scripted_model import CHATML, END
from serving import CHAT, HELLO, UNFILTERED, ApiTest, Served

NOTE = '  two spaces, "quotes" and a newline\n'
QUOTED = json.dumps(NOTE)
FIRST = {"text": NOTE, "count": 2, "tags": ["a", True]}
SECOND = {"text": "12"}

PARAMETERS = {
    "type": "object",
    "properties": {"text": {"type": "string"}, "count": {"type": "integer"}, "tags": {"type": "array"}},
    "required": ["text"],
}
TOOLS = [{"type": "function", "function": {"name": "note", "description": "Keeps a note", "parameters": PARAMETERS}}]


@dataclass
class Family:
    template: str
    sign: str  # What Parlor tells the family by, in a minimal template.
    tokens: list[str]
    reply: str  # Its calls with FIRST and SECOND, as its template shows them. "¦" parts the tokens.
    calls: int = 2
    left_out: tuple[str, ...] = ()  # Of FIRST, since a script cannot have one pair of tokens twice.

    def pieces(self) -> list[str]:
        parts = ["¦", *(f"({re.escape(token)})" for token in self.tokens)]
        return [piece for piece in re.split("|".join(parts), self.reply) if piece]


ONE, TWO = json.dumps(FIRST), json.dumps(SECOND)
CALL_TAGS = ["<tool_call>", "</tool_call>", "<think>", "</think>"]
HERMES = Family(
    "Qwen-Qwen3-0.6B",
    "<tool_call>",
    CALL_TAGS,
    f'<tool_call>\n{{"name": "note", "arguments": {ONE}}}\n</tool_call>\n\n'
    f'<tool_call>\n{{"name": "note", "arguments": {TWO}}}\n</tool_call>',
)
MUSE_CALL = (
    '¦ to=note<|message|><atem:function_calls>\n<atem:invoke name="note">\n{}</atem:invoke>\n</atem:function_calls>'
)
MUSE_NEXT = "<|eom|><|start|>assistant"
MUSE_THOUGHT = " to=self<|message|>Hm" + MUSE_NEXT
MUSE_FIRST, MUSE_SECOND = (
    MUSE_CALL.format("".join(f'<atem:parameter name="{key}">{value}</atem:parameter>\n' for key, value in pairs))
    for pairs in ([("text", NOTE), ("count", 2), ("tags", '["a", true]')], [("text", 12)])
)
LISTED = f'[{{"name": "note", "arguments": {ONE}}}, ¦{{"name": "note", "arguments": {TWO}}}]'
FAMILIES = [
    HERMES,
    Family(
        "Qwen-Qwen2.5-7B-Instruct",
        "<tool_call>",
        [],
        f'<tool¦_call>\n{{"name": "note", "arguments": {ONE}}}\n</tool_¦call>\n<t¦ool_call>'
        f'\n{{"name": "note", "arguments": {TWO}}}\n</tool_call>',
    ),
    Family(
        "Qwen3.5-4B",
        "<function=example_function_name>",
        CALL_TAGS,
        f"</think><tool_call>\n<function=note>\n<parameter=text>\n¦{NOTE}¦\n</parameter>\n<parameter=count>\n2\n"
        '</parameter>\n<parameter=tags>\n["a", true]\n</parameter>\n</function>\n</tool_call>\n\n'
        "<tool_call>\n<function=note>\n<parameter=text>\n12\n</parameter>\n</function>\n</tool_call>",
    ),
    Family(
        "GLM-4.7-Flash",
        "<arg_key>",
        [*CALL_TAGS, "<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>"],
        f"</think><tool_call>note<arg_key>text</arg_key><arg_value>{NOTE}</arg_value></tool_call>",
        calls=1,
        left_out=("count", "tags"),
    ),
    Family(
        "google-gemma-4-31B-it",
        "<|tool_call>",
        ["<|tool_call>", "<tool_call|>", '<|"|>', "<|channel>", "<channel|>"],
        f'<|tool_call>call:note{{text:<|"|>{NOTE}<|"|>,count:2,tags:[<|"|>a<|"|>,true]}}<tool_call|>'
        '<|tool_call>call:¦note{text:<|"|>12<|"|>}<tool_call|>',
    ),
    Family(
        "openai-gpt-oss-120b",
        "<|channel|>commentary",
        ["<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|constrain|>"],
        "<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>commentary to=functions.note "
        f"<|constrain|>json<|message|>{ONE}",
        calls=1,
    ),
    Family(
        "mistralai-Ministral-3-14B-Reasoning-2512",
        "[ARGS]",
        ["[TOOL_CALLS]", "[ARGS]"],
        f"[TOOL_CALLS]note[ARGS]{ONE}[TOOL_CALLS]no¦te[ARGS]{TWO}",
    ),
    Family(
        "Mistral-Small-3.2-24B-Instruct-2506",
        "[CALL_ID] [ARGS]",
        ["[TOOL_CALLS]", "[CALL_ID]", "[ARGS]"],
        f"[TOOL_CALLS]note[CALL_ID]k3Xw81Qpz[ARGS]{ONE}[TOOL_CALLS]no¦te[CALL_ID]k3Xw¦81Qpz[ARGS]{TWO}",
    ),
    Family("mistralai-Mistral-Nemo-Instruct-2407", "[TOOL_CALLS]", ["[TOOL_CALLS]"], f"[TOOL_CALLS]{LISTED}"),
    Family("ibm-granite-granite-3.3-2B-Instruct", "<|tool_call|>", ["<|tool_call|>"], f"<|tool_call|>{LISTED}"),
    Family(
        "LFM2.5-Instruct",
        "List of tools: ",
        ["<|tool_call_start|>", "<|tool_call_end|>"],
        f'<|tool_call_start|>[note(text={QUOTED}, count=2, tags=["a", True]), note(text="12")]<|tool_call_end|>',
    ),
    Family(
        "meta-llama-Llama-3.2-3B-Instruct",
        "Environment: ipython",
        [],
        f'{{"name": "note", ¦"parameters": {ONE}}}',
        calls=1,
    ),
    Family(
        "allenai-Olmo-3-7B-Instruct",
        "<function_calls>",
        ["<function_calls>", "</function_calls>"],
        f'<function_calls>note(text={QUOTED}, count=2, tags=["a", true])\nnote(text="12")</function_calls>',
    ),
    Family("NVIDIA-Nemotron-Nano-v2", "<TOOLCALL>", ["</think>"], f"</think><TOOL¦CALL>{LISTED}</TOOLCALL>"),
    Family(
        "openbmb-MiniCPM5-1B",
        "<param name=",
        ["<function", "</function>", "<param", "</param>", "<think>", "</think>"],
        f'<function name="note">¦<param name="text"><![CDATA[{NOTE}]]></param>'
        '<param name="tags">["a", True]</param></function>',
        calls=1,
        left_out=("count",),
    ),
    Family(
        "muse-glimmer",
        "<atem:function_calls>",
        ["<|start|>", "<|message|>", "<|eom|>"],
        MUSE_FIRST + MUSE_NEXT + MUSE_SECOND.replace(" to=", " to¦="),
    ),
]


# Of the kind that MCP's Python servers send: with $defs, titles, defaults, formats and nulls.
BOOKING = pydantic.create_model(
    "Booking",
    day=datetime.date,
    berths=(
        pydantic.conlist(
            pydantic.create_model("Berth", number=pydantic.conint(ge=1, le=9), unit=(Literal["m", "ft"], "m")),
            min_length=1,
            max_length=2,
        )
    ),
    note=(str | None, pydantic.Field(None, max_length=3)),
).model_json_schema()


def tools_of(**schemas: Json) -> list[Json]:
    return [{"type": "function", "function": {"name": name, "parameters": s}} for name, s in schemas.items()]


def family_of(name: str) -> Family:
    return next(family for family in FAMILIES if name in family.template)


def arguments_of(choice: Any) -> list[Json]:
    return [json.loads(call.function.arguments) for call in choice.message.tool_calls or []]


class Tools(ApiTest):
    families = FAMILIES

    def template_of(self, family: Family) -> str:
        start = "<|start|>assistant" if "<|start|>" in family.tokens else ""
        start += "<think>\n" if family.reply.startswith("</think>") else ""
        return "{# " + family.sign + " #}{{ tools | tojson }}" + CHATML + start

    def model_of(self, family: Family, script: list[str]) -> Served:
        # As in the published vocabularies, tags with bars or square brackets are control tokens, as are MiniCPM5's.
        controls = [token for token in family.tokens if "|" in token or "[" in token or "MiniCPM" in family.template]
        markers = [token for token in family.tokens if token not in controls]
        return self.scripted(script, template=self.template_of(family), controls=controls, markers=markers)

    def test_calls_keep_their_bytes_and_can_be_sent_back_in_every_family(self) -> None:
        for family in self.families:
            with self.subTest(family.template), self.model_of(family, [*family.pieces(), END]) as served:
                choice = self.both_ways(served, tools=TOOLS)
                first = {name: value for name, value in FIRST.items() if name not in family.left_out}
                expected = [first, SECOND][: family.calls]
                self.assertEqual((arguments_of(choice), choice.message.content), (expected, None))
                self.assertEqual(choice.finish_reason, "tool_calls")
                self.assertEqual(len({call.id for call in choice.message.tool_calls}), family.calls)
                # Enforcing leaves a sound call as it is.
                self.assertEqual(arguments_of(served.chat(tools=TOOLS, tool_choice="required").choices[0]), expected)

                results = [{"role": "tool", "tool_call_id": c.id, "content": "Kept"} for c in choice.message.tool_calls]
                again = served.chat(tools=TOOLS, messages=[*HELLO, choice.message, *results], max_tokens=1)
                self.assertEqual(again.usage.completion_tokens, 1)

    def test_every_call_and_result_reaches_the_prompt_once(self) -> None:
        def conversation(*texts: str) -> list[Json]:
            calls = [
                {"id": f"call_{i}", "type": "function", "function": {"name": "note", "arguments": f'{{"text": "{t}"}}'}}
                for i, t in enumerate(texts[:2])
            ]
            results = [{"role": "tool", "tool_call_id": f"call_{1 - i}", "content": t} for i, t in enumerate(texts[2:])]
            return [*HELLO, {"role": "assistant", "content": None, "tool_calls": calls}, *results]

        for family in self.families:
            with self.subTest(family.template), self.model_of(family, ["ok", END]) as served:
                variants = [conversation(*("ab" if i == longer else "a" for i in range(4))) for longer in range(5)]
                *longer_ones, usual = [served.chat(tools=TOOLS, messages=m).usage.prompt_tokens for m in variants]
                self.assertEqual(longer_ones, [usual + 1] * 4)

    def test_a_random_model_can_be_made_to_call(self) -> None:
        parameters = record(
            city=text(4), days=some(whole(1, 7)), unit={"enum": ["C", None]}, at=record(dry={"const": True})
        )
        tools = [
            *TOOLS,
            {"type": "function", "function": {"name": "weather", "parameters": parameters, "strict": True}},
        ]
        named = {"type": "function", "function": {"name": "weather"}}
        for family in self.families:
            with self.subTest(family.template), self.model_of(family, []) as served:
                for seed in range(4):
                    choice = served.chat(tools=tools, tool_choice=named, seed=seed, **UNFILTERED).choices[0]
                    self.assertEqual(
                        [call.function.name for call in choice.message.tool_calls or []], ["weather"], choice
                    )
                    jsonschema.validate(arguments_of(choice)[0], parameters)

    def test_a_call_that_a_random_model_has_opened_fits(self) -> None:
        for name, opening in (
            ("Qwen3-0.6B", ["Hm.\n", "<tool_call>"]),
            ("Qwen2.5", ["<tool_call>"]),
            ("Qwen3.5", ["</think>", "<tool_call>"]),
            ("gemma", ["<|tool_call>"]),
            ("Ministral", ["[TOOL_CALLS]"]),
            ("LFM2.5", ["<|tool_call_start|>"]),
            ("gpt-oss", ["<|channel|>", "commentary", " to=functions.book", "<|message|>"]),
        ):
            with self.subTest(name), self.model_of(family_of(name), [*opening, "oops", END]) as served:
                for seed in range(3):
                    choice = served.chat(
                        tools=tools_of(book=BOOKING), seed=seed, max_tokens=3000, **UNFILTERED
                    ).choices[0]
                    self.assertEqual({call.function.name for call in choice.message.tool_calls or []}, {"book"}, choice)
                    jsonschema.validate(arguments_of(choice)[0], BOOKING)

    def test_a_schema_that_cannot_be_enforced_refuses_nothing(self) -> None:
        with self.model_of(HERMES, [*HERMES.pieces(), END]) as served:
            for schema in ({"type": "dict"}, {"$ref": "other.json"}, record(a=whole(2, 1))):
                for fields in ({}, {"tool_choice": "required"}):
                    choice = self.both_ways(served, tools=tools_of(note=schema), **fields)
                    self.assertEqual(arguments_of(choice), [FIRST, SECOND])

    def test_a_template_without_tools_gets_a_plain_prompt(self) -> None:
        family = family_of("Qwen2.5")
        with self.scripted([*family.pieces(), "\n<tool_response>", "Made up", END]) as served:
            for fields in ({}, {"tool_choice": "required"}):
                choice = self.both_ways(served, tools=TOOLS, max_tokens=len(family.pieces()) + 1, **fields)
                self.assertEqual(arguments_of(choice), [FIRST, SECOND])
            choice = self.both_ways(served, tools=TOOLS)
            self.assertEqual((choice.message.content, choice.finish_reason), (None, "tool_calls"))
        with self.scripted(["ok", END]) as served:
            results = [
                {"role": "tool", "tool_call_id": c.id, "content": family.reply} for c in choice.message.tool_calls
            ]
            for tools in (TOOLS, []):
                message = served.chat(messages=[*HELLO, choice.message, *results], tools=tools).choices[0].message
                self.assertEqual((message.content, message.tool_calls), ("ok", None))

    def test_the_schema_tells_a_string_from_a_number(self) -> None:
        level = {"$ref": "#/$defs/Level"}
        strings = {"a": level, "b": {"allOf": [level]}, "c": {"anyOf": [level, {"type": "null"}]}, "d": {"const": "1"}}
        numbers = {"e": {"$ref": "#/$defs/Count"}, "f": {"$ref": "#/$defs/Loop"}, "g": {"$ref": "#/nowhere"}}
        loop = {"allOf": [{"$ref": "#/$defs/Loop"}] * 2}
        definitions = {"Level": {"type": "string", "enum": ["1", "2"]}, "Count": {"type": "integer"}, "Loop": loop}
        parameters = {"type": "object", "properties": {**strings, **numbers}, "$defs": definitions}
        tools = [{"type": "function", "function": {"name": "set", "parameters": parameters}}]
        tags = "".join(f"<parameter={name}>\n1\n</parameter>\n" for name in [*strings, *numbers])
        script = ["</think>", "<tool_call>", f"\n<function=set>\n{tags}</function>\n", "</tool_call>", END]
        with self.model_of(family_of("Qwen3.5"), script) as served:
            expected = {**dict.fromkeys(strings, "1"), **dict.fromkeys(numbers, 1)}
            self.assertEqual(arguments_of(served.chat(tools=tools).choices[0]), [expected])

    def test_spelt_tags_are_text(self) -> None:
        spelt = ["</th", "ink>", "<tool", "_call>", '{"name": "note", "arguments": {}}', "</tool", "_call> "]
        with self.model_of(HERMES, ["<think>", *spelt, "</think>", "Done", END]) as served:
            message = self.both_ways(served, tools=TOOLS).message
            self.assertEqual((message.content, message.tool_calls), ("Done", None))
            self.assertEqual(message.reasoning_content, "".join(spelt).strip())
        with self.model_of(HERMES, [*spelt[2:], END]) as served:
            message = self.both_ways(served, tools=TOOLS).message
            self.assertEqual((message.content, message.tool_calls), ("".join(spelt[2:]), None))

    def test_an_id_of_the_models_own_is_given_once(self) -> None:
        family = family_of("Mistral-Small")
        picky = "{% for m in messages if m.tool_call_id and m.tool_call_id | length != 9 %}{{ 1 / 0 }}{% endfor %}"
        template = "{# [ARGS] #}{{ tools }}" + picky + CHATML
        with self.scripted([*family.pieces(), END], template=template, controls=family.tokens) as served:
            message = self.both_ways(served, tools=TOOLS).message
            self.assertEqual([call.function.name for call in message.tool_calls], ["note", "note"])
            self.assertEqual(message.tool_calls[0].id, "k3Xw81Qpz")
            results = [{"role": "tool", "tool_call_id": c.id, "content": "Kept"} for c in message.tool_calls]
            later = served.chat(tools=TOOLS, messages=[*HELLO, message, *results]).choices[0].message
            self.assertEqual(len({call.id for call in [*message.tool_calls, *later.tool_calls]}), 4)

    def test_enforcing_allows_the_ways_that_models_call(self) -> None:
        tags = "<function=note>\n<parameter=count>\n2\n</parameter>\n<parameter=text>\n12\n</parameter>\n</function>\n"
        params = ["<param", ' name="count">2', "</param>", "<param", ' name="text">12', "</param>"]
        header = [" to=functions.note", "<|channel|>", "commentary json", "<|message|>"]
        for name, script in (
            ("Qwen3.5", ["Hm.", "<tool_call>", "\n" + tags, "</tool_call>"]),
            ("Qwen3.5", ["</think>", tags, "</tool_call>"]),
            ("gemma", ["<|tool_call>", "call:note{count:2,text:", '<|"|>', "12", '<|"|>', "}", "<tool_call|>"]),
            ("gpt-oss", [*header, '{"count": 2, "text": "12"}']),
            ("MiniCPM5", ["<think>", "Hm.", "<function", ' name="note">', *params, "</function>"]),
        ):
            with self.subTest(script), self.model_of(family_of(name), [*script, END]) as served:
                for fields in ({}, {"tool_choice": "required"}, {"parallel_tool_calls": False}):
                    choice = self.both_ways(served, tools=TOOLS, max_tokens=20, **fields)
                    self.assertEqual((arguments_of(choice), choice.message.content), ([{"count": 2, **SECOND}], None))

    def test_messages_are_told_apart_by_their_recipients(self) -> None:
        muse = family_of("muse")
        for reply, content, calls in (
            (MUSE_THOUGHT + "¦ to=user<|message|>Done", "Done", []),
            (MUSE_THOUGHT + MUSE_SECOND, None, [SECOND]),
            (" to=user<|message|>Noting." + MUSE_NEXT + MUSE_SECOND, "Noting.", [SECOND]),
        ):
            with self.subTest(reply), self.model_of(muse, [*replace(muse, reply=reply).pieces(), END]) as served:
                for fields in ({}, {"parallel_tool_calls": False}):
                    choice = self.both_ways(served, tools=TOOLS, max_tokens=20, **fields)
                    self.assertEqual((choice.message.content, arguments_of(choice)), (content, calls))
                    thought = getattr(choice.message, "reasoning_content", None)
                    self.assertEqual(thought, "Hm" if "to=self" in reply else None)

    def test_thinking_may_mention_a_calls_tags_whether_or_not_calls_are_enforced(self) -> None:
        for name, start in (("Qwen3-0.6B", ["<think>", "\nNo "]), ("Qwen3.5", ["No "]), ("GLM", ["No "])):
            for rest in ([" here."], ["</tool_call>", " tags"], []):
                script = [*start, "<tool_call>", *rest, "</think>", "Done", END]
                with self.subTest(script), self.model_of(family_of(name), script) as served:
                    for fields in ({}, {"parallel_tool_calls": False}):
                        message = self.both_ways(served, tools=TOOLS, max_tokens=20, **fields).message
                        self.assertEqual((message.content, message.tool_calls), ("Done", None))
                        self.assertEqual(message.reasoning_content, "No <tool_call>" + "".join(rest))

    def test_thinking_goes_on_streaming_and_keeps_its_budget_after_a_mention(self) -> None:
        script = ["aa ", "<tool_call>", "bb ", "cc ", "dd ", "ee ", "</think>", "Done", END]
        with self.model_of(family_of("Qwen3.5"), script) as served:
            message = (
                served.chat(tools=TOOLS, max_tokens=20, extra_body={"thinking_budget_tokens": 4}).choices[0].message
            )
            self.assertEqual(message.reasoning_content, "aa <tool_call>bb cc")
            # The count is that of the token with which the last of the thinking was given out.
            self.assertEqual(served.chat(tools=TOOLS).usage.completion_tokens_details.reasoning_tokens, 6)

    def test_a_budget_spoils_no_call(self) -> None:
        family = family_of("Qwen3.5")
        with self.model_of(family, ["Hm.", *family.pieces()[1:], END]) as served:
            choice = served.chat(tools=TOOLS, extra_body={"thinking_budget_tokens": 3}).choices[0]
            self.assertEqual(arguments_of(choice), [FIRST, SECOND])
        budget = {"thinking": {"type": "enabled", "budget_tokens": 0}}
        for family in (family_of("Qwen3.5"), family_of("gpt-oss")):
            tools = [{"type": "function", "function": {"name": "ring", "strict": True}}]
            script = ["<|channel|>", "analysis", "<|message|>", "Hm"] if "gpt" in family.template else ["Hm"]
            with self.subTest(family.template), self.model_of(family, script) as served:
                fields = {"tool_choice": "required", "parallel_tool_calls": False, "max_tokens": 200}
                choice = served.chat(tools=tools, extra_body=budget, **fields).choices[0]
                self.assertEqual([call.function.name for call in choice.message.tool_calls], ["ring"])

    def test_a_second_template_is_taken_for_tools(self) -> None:
        named = {"default": CHATML, "tool_use": "{% for tool in tools %}{{ tool }}<tool_call>{% endfor %}" + CHATML}
        templates = [{"name": name, "template": template} for name, template in named.items()]
        with self.scripted([*HERMES.pieces(), END], template=templates, markers=CALL_TAGS) as served:
            self.assertEqual(served.chat().usage.prompt_tokens, 24)
            choice = served.chat(tools=TOOLS).choices[0]
            self.assertEqual(arguments_of(choice), [FIRST, SECOND])
            later = served.chat(tools=TOOLS, tool_choice="none", messages=[*HELLO, choice.message, *HELLO])
            self.assertEqual(later.choices[0].finish_reason, "stop")

    def test_half_an_emoji_is_read_as_the_replacement_character(self) -> None:
        def body(half: str) -> Json:
            call = {"id": half, "function": {"name": "note", "arguments": json.dumps({half: half})}}
            return {
                "messages": [
                    {"role": "user", "content": f"🎄{half}🎄 \\ud83c {half}{half}"},
                    {"role": "assistant", "reasoning_content": half, "tool_calls": [call]},
                    {"role": "tool", "tool_call_id": half, "content": half},
                ],
                "tools": [{"type": "function", "function": {"name": "note", "description": half}}],
                "stop": [half],
            }

        with self.model_of(HERMES, ["ok", END]) as served:
            length = json.loads(served.send("POST", CHAT, body("\ufffd"))[1])["usage"]["prompt_tokens"]
            for half in ("\ud83c", "\udf84"):
                # The cache gives all but the last token only to the same prompt.
                usage = json.loads(served.send("POST", CHAT, body(half))[1])["usage"]
                self.assertEqual(usage["prompt_tokens_details"]["cached_tokens"], length - 1)
            _, text = served.send("POST", "/v1/completions", {"prompt": "\\ud83c🎄\ud83c"})
            self.assertEqual(json.loads(text)["usage"]["prompt_tokens"], 6 + 4 + 3)

    def test_tool_choice_and_parallel_calls_are_heeded(self) -> None:
        with self.model_of(HERMES, ["Noting.\n\n", *HERMES.pieces(), END]) as served:
            choice = self.both_ways(served, tools=TOOLS)
            self.assertEqual((choice.message.content, arguments_of(choice)), ("Noting.", [FIRST, SECOND]))
            self.assertEqual(arguments_of(self.both_ways(served, tools=TOOLS, parallel_tool_calls=False)), [FIRST])
            self.assertEqual(arguments_of(self.both_ways(served, tools=TOOLS, tool_choice="none")), [])
            other = {"type": "function", "function": {"name": "other"}}
            self.assertEqual(self.refusal(served, tools=TOOLS, tool_choice=other).param, "tool_choice.function.name")
        with self.model_of(HERMES, [*HERMES.pieces(), END]) as served:
            either = served.chat(tools=TOOLS, response_format=response_format(record(a=whole(0, 1))))
            self.assertEqual(arguments_of(either.choices[0]), [FIRST, SECOND])

    def test_a_broken_call_is_mended_and_a_cut_one_is_text(self) -> None:
        script = ["<tool_call>", '{"name": "note", "arguments": {"text": ', "oops}}", "</tool_call>"]
        with self.model_of(HERMES, [*script, END]) as served:
            unbroken = tools_of(note=record(text={"const": "a"}))
            self.assertEqual(arguments_of(served.chat(tools=unbroken, max_tokens=60).choices[0])[:1], [{"text": "a"}])
            choice = self.both_ways(served, tools=TOOLS, max_tokens=2)
            self.assertEqual((choice.message.content, choice.finish_reason), ("".join(script[:2]), "length"))

    def test_a_call_is_streamed_as_it_is_written(self) -> None:
        for name, opening in (
            ("Qwen3-0.6B", ["<tool_call>", '\n{"name": "note", "arguments": {"text": "']),
            ("Qwen3.5", ["</think>", "<tool_call>", "\n<function=note>\n<parameter=text>\n"]),
        ):
            # The call never ends, so all that comes of it comes before it is whole.
            script = [*opening, "tick ", "tock ", "tick ", "tock ", "tick "]
            with self.subTest(name), self.model_of(family_of(name), script) as served:
                arguments = ""
                with served.chat(tools=TOOLS, max_tokens=8000, stream=True) as chunks:
                    while len(arguments) < 30:
                        choice = next(chunks).choices[0]
                        self.assertIsNone(choice.finish_reason)
                        arguments += "".join(call.function.arguments for call in choice.delta.tool_calls or [])
                self.assertRegex(arguments, r'\A\{"text": ?"tick tock tick tock')

                # One that is cut short is not repeated as text.
                cut = [chunk.choices[0] for chunk in served.chat(tools=TOOLS, max_tokens=9, stream=True)]
                self.assertEqual(("".join(c.delta.content or "" for c in cut), cut[-1].finish_reason), ("", "length"))
