"""OpenAI's Responses, through its own client."""

from typing import Any

import openai
import pydantic
from agent_model import ANSWER, RESULT, SCHEMA, THOUGHT, AgentTest
from openai.types.responses import Response, ResponseStreamEvent
from scripted_model import END
from serving import events_in

TOOLS = [{"type": "function", "name": "weather", "parameters": SCHEMA, "strict": False}]


def essence(response: Any) -> Any:
    varying = {"id", "call_id", "parsed_arguments"}
    items = [item.model_dump(exclude=varying, exclude_none=True, warnings=False) for item in response.output]
    return items, response.status, response.usage.output_tokens


class Responses(AgentTest):
    def create(self, **fields: Any) -> Any:
        """The whole response, once the streamed one has been found to agree with it."""
        responses = self.served.client.responses
        with responses.stream(model="any", **fields) as stream:
            last = list(stream)[-1]
        whole = responses.create(model="any", **fields)
        self.assertEqual(essence(last.response), essence(whole))
        return whole

    def test_a_tools_round_trip_goes_by_items_by_reference_or_by_the_previous_id(self) -> None:
        first = self.create(input="Weather?", instructions="Be brief.", tools=TOOLS, reasoning={"effort": "low"})
        thinking, call = first.output
        self.assertEqual(
            (thinking.content[0].text, call.name, call.arguments), (THOUGHT, "weather", '{"city":"Zürich"}')
        )
        output = {"type": "function_call_output", "call_id": call.call_id, "output": RESULT}
        question = {"role": "user", "content": [{"type": "input_text", "text": "Weather?"}]}
        references = [{"type": "item_reference", "id": item.id} for item in first.output]
        sizes = set()
        ways: list[dict[str, Any]] = [{"input": [output], "previous_response_id": first.id}]
        ways += [{"input": [question, *items, output]} for items in (first.output, references)]
        for fields in ways:
            second = self.create(tools=TOOLS, **fields)
            self.assertEqual(second.output_text, ANSWER)
            sizes.add(second.usage.input_tokens)
        # Instructions are not carried over, so all three have one prompt.
        self.assertEqual(len(sizes), 1)

    def test_every_event_has_the_fields_of_its_type_and_the_deltas_make_the_item(self) -> None:
        checker: Any = pydantic.TypeAdapter(ResponseStreamEvent)
        for fields in ({"tools": TOOLS, "reasoning": {"effort": "high"}}, {"top_logprobs": 2}):
            body = {"input": "Weather?", "stream": True, **fields}
            events = events_in(self.served.send("POST", "/v1/responses", body)[1])
            self.assertEqual(
                [checker.validate_python(event).sequence_number for event in events], list(range(len(events)))
            )
            response = Response.model_validate(events[-1]["response"])
            for item in response.output:
                own = [event for event in events if event.get("item_id") == item.id]
                text = item.arguments if item.type == "function_call" else item.content[0].text
                self.assertEqual("".join(event.get("delta", "") for event in own), text)
        self.assertEqual([len(odds.top_logprobs) for odds in response.output[0].content[0].logprobs], [2, 2])

    def test_a_cut_reply_is_incomplete_and_goes_on_only_if_it_says_so(self) -> None:
        cut = self.create(input="Hi", max_output_tokens=1)
        self.assertEqual((cut.status, cut.incomplete_details.reason), ("incomplete", "max_output_tokens"))
        with self.scripted(["a", "b", "c", END], "--temperature", "0") as served:
            for status, expected in (("incomplete", "bc"), ("completed", "abc")):
                items = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "a", "status": status}]
                self.assertEqual(served.client.responses.create(model="any", input=items).output_text, expected)

            # The start and the rest are one message from then on.
            responses = served.client.responses
            start = responses.create(model="any", input="Hi", max_output_tokens=1)
            rest = responses.create(model="any", previous_response_id=start.id)
            self.assertEqual((start.output_text, rest.output_text), ("a", "bc"))
            turns = [items[0], {"role": "assistant", "content": "abc"}, {"role": "user", "content": "More"}]
            chained = responses.input_tokens.count(previous_response_id=rest.id, input="More")
            self.assertEqual(chained.input_tokens, responses.create(model="any", input=turns).usage.input_tokens)

    def test_a_format_is_enforced(self) -> None:
        class Verdict(pydantic.BaseModel):  # type: ignore[misc]
            fine: bool

        response = self.served.client.responses.parse(
            model="any", input="Hi", text_format=Verdict, max_output_tokens=99
        )
        self.assertIsInstance(response.output_parsed, Verdict)

    def test_the_store_keeps_what_it_is_asked_to_and_is_bounded(self) -> None:
        responses = self.served.client.responses
        unkept = responses.create(model="any", input="Hi", store=False)
        self.assertRaises(openai.NotFoundError, responses.retrieve, unkept.id)
        deleted, oldest, used = (responses.create(model="any", input="Hi") for _ in range(3))
        responses.delete(deleted.id)
        with self.assertRaises(openai.NotFoundError) as caught:
            responses.create(model="any", input="Hi", previous_response_id=deleted.id)
        self.assertEqual(caught.exception.param, "previous_response_id")
        for _ in range(23):
            self.served.json("/v1/responses", {"input": "Hi", "metadata": {"bulk": "x" * (3 << 20)}})
            self.assertEqual(responses.retrieve(used.id), used)
        self.assertRaises(openai.NotFoundError, responses.retrieve, oldest.id)

    def test_what_only_openai_can_do_is_refused_by_name(self) -> None:
        file = [{"role": "user", "content": [{"type": "input_file", "file_id": "file-1"}]}]
        for fields, name in (
            ({"tools": [{"type": "web_search"}]}, "tools[0].type"),
            ({"background": True}, "background"),
            ({"conversation": "conv_1"}, "conversation"),
            ({"input": file}, "input[0].content[0]"),
            ({"input": [{"type": "computer_call"}]}, "input[0]"),
            ({"input": []}, "input"),
            ({"response_format": {"type": "json_object"}}, "response_format"),
        ):
            self.assertEqual(self.served.json("/v1/responses", {"input": "Hi", **fields}, 400)["error"]["param"], name)
