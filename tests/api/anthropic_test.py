"""Anthropic's Messages, through its own client."""

from typing import Any

import anthropic
import pydantic
from agent_model import ANSWER, RESULT, SCHEMA, THOUGHT, AgentTest
from scripted_model import END
from serving import HELLO, events_in

TOOLS = [{"name": "weather", "description": "Today's", "input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}}]
THINKING = {"type": "enabled", "budget_tokens": 1024}


class Anthropic(AgentTest):
    def setUp(self) -> None:
        self.client = self.enterContext(anthropic.Anthropic(base_url=self.served.root, api_key="none", max_retries=0))

    def create(self, **fields: Any) -> Any:
        """The whole message, once the streamed one has been found to agree with it."""

        def essence(message: Any) -> Any:
            blocks = [
                [getattr(b, key, None) for key in ("text", "thinking", "signature", "input")] for b in message.content
            ]
            return blocks, message.stop_reason, message.stop_sequence, message.usage.output_tokens

        fields = {"model": "claude-sonnet-5", "max_tokens": 100, "messages": HELLO, **fields}
        with self.client.messages.stream(**fields) as stream:
            streamed = stream.get_final_message()
        whole = self.client.messages.create(**fields)
        self.assertEqual(essence(streamed), essence(whole))
        return whole

    def test_a_tools_round_trip_with_thinking(self) -> None:
        first = self.create(tools=TOOLS, thinking=THINKING)
        thinking, call = first.content
        self.assertEqual((thinking.thinking, call.name, call.input), (THOUGHT, "weather", {"city": "Zürich"}))
        self.assertEqual(first.stop_reason, "tool_use")
        for content in (RESULT, [{"type": "text", "text": RESULT}]):
            result = {"type": "tool_result", "tool_use_id": call.id, "content": content}
            turns = [{"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}]
            second = self.create(tools=TOOLS, messages=[*HELLO, *turns])
            self.assertEqual((second.content[0].text, second.stop_reason), (ANSWER, "end_turn"))

    def test_thinking_is_shown_only_on_request(self) -> None:
        with self.scripted(["<think>", "Hm", "</think>", "ok", END], markers=["<think>", "</think>"]) as served:
            for fields, types in (({}, ["text"]), ({"thinking": THINKING}, ["thinking", "text"])):
                message = served.json("/v1/messages", {"messages": HELLO, "temperature": 0, **fields})
                self.assertEqual([block["type"] for block in message["content"]], types)

    def test_every_event_has_the_fields_of_its_type(self) -> None:
        checker: Any = pydantic.TypeAdapter(anthropic.types.RawMessageStreamEvent)
        body = {"messages": HELLO, "tools": TOOLS, "thinking": THINKING, "stream": True}
        events = [
            event for event in events_in(self.served.send("POST", "/v1/messages", body)[1]) if event["type"] != "ping"
        ]
        types = " ".join(checker.validate_python(event).type.removeprefix("content_block_") for event in events)
        self.assertRegex(types, r"\Amessage_start (start (delta )+stop ){2}message_delta message_stop\Z")

    def test_a_reply_says_why_it_stopped(self) -> None:
        stopped = self.create(stop_sequences=["fine"])
        self.assertEqual(
            (stopped.content[0].text, stopped.stop_reason, stopped.stop_sequence), ("It is ", "stop_sequence", "fine")
        )
        self.assertEqual(self.create(max_tokens=1).stop_reason, "max_tokens")
        self.assertEqual(self.create(tools=TOOLS, tool_choice={"type": "none"}).stop_reason, "end_turn")

    def test_tokens_are_counted_as_they_are_read(self) -> None:
        fields = {"model": "any", "messages": HELLO, "tools": TOOLS, "system": "Be brief."}
        count = self.client.messages.count_tokens(**fields).input_tokens
        usage = self.create(**fields).usage
        self.assertEqual((usage.input_tokens, usage.cache_read_input_tokens), (1, count - 1))
        # A line that differs in each of Claude Code's requests would spoil the cache.
        system = [{"type": "text", "text": text} for text in ("x-anthropic-billing-header: cch=1a2b3;", "Be brief.")]
        self.assertEqual(self.client.messages.count_tokens(**{**fields, "system": system}).input_tokens, count)

        long = {**fields, "messages": [{"role": "user", "content": "Hello" + "x" * 10_000}]}
        self.assertEqual(self.client.messages.count_tokens(**long).input_tokens, count + 10_000)
        with self.assertRaises(anthropic.BadRequestError) as caught:
            self.client.messages.create(max_tokens=1, **long)
        self.assertIn("prompt is too long", caught.exception.message)

    def test_a_reply_is_begun_for_the_model_or_held_to_a_format(self) -> None:
        with self.scripted(["a", "b", "c", END]) as served:
            body = {"messages": [*HELLO, {"role": "assistant", "content": "a"}], "temperature": 0}
            self.assertEqual(served.json("/v1/messages", body)["content"], [{"type": "text", "text": "bc"}])
        config = {"format": {"type": "json_schema", "schema": {"const": "yes"}}}
        self.assertEqual(self.create(output_config=config).content[0].text.strip(), '"yes"')

    def test_models_are_listed_and_anthropics_own_tools_are_refused(self) -> None:
        models = [anthropic.types.ModelInfo.model_validate(model.to_dict()) for model in self.client.models.list()]
        self.assertEqual([(model.id, model.max_input_tokens) for model in models], [("agent", 8192), ("bert", None)])
        with self.assertRaisesRegex(anthropic.BadRequestError, "web_search_20250305"):
            self.create(tools=[{"type": "web_search_20250305", "name": "web_search"}])
