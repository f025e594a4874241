"""Frameworks for agents, each as its quick start has it, with the test's own address."""

import asyncio
import os
from unittest.mock import patch

import agents
import pydantic_ai
from agent_model import ANSWER, RESULT, TEXTS, AgentTest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI, OpenAIEmbeddings


class Agents(AgentTest):
    def setUp(self) -> None:
        addresses = {"OPENAI_BASE_URL": self.served.root + "/v1", "ANTHROPIC_BASE_URL": self.served.root}
        self.enterContext(patch.dict(os.environ, addresses, OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none"))
        self.cities: list[str] = []

        def weather(city: str) -> str:
            """Today's weather."""
            self.cities.append(city)
            return RESULT

        self.weather = weather

    def test_openai_agents(self) -> None:
        async def run() -> None:
            agent = agents.Agent(name="Assistant", instructions="Be brief.", tools=[agents.function_tool(self.weather)])
            self.assertEqual((await agents.Runner.run(agent, "Weather?")).final_output, ANSWER)
            result = agents.Runner.run_streamed(agent, "Weather?")
            events = [event.data async for event in result.stream_events() if event.type == "raw_response_event"]
            self.assertEqual("".join(e.delta for e in events if e.type == "response.output_text.delta"), ANSWER)

        agents.set_tracing_disabled(True)
        asyncio.run(run())
        self.assertEqual(self.cities, ["Zürich"] * 2)

    def test_pydantic_ai(self) -> None:
        async def run(model: str) -> None:
            agent = pydantic_ai.Agent(model, instructions="Be brief.", tools=[self.weather])
            self.assertEqual((await agent.run("Weather?")).output, ANSWER)
            async with agent.run_stream("Weather?") as stream:
                self.assertEqual(await stream.get_output(), ANSWER)

        for model in ("openai:gpt-5", "openai-chat:gpt-4o", "anthropic:claude-sonnet-5"):
            with self.subTest(model):
                asyncio.run(run(model))
        self.assertEqual(self.cities, ["Zürich"] * 6)

    def test_langchain(self) -> None:
        weather = tool(self.weather)
        for fields in ({}, {"use_responses_api": True}):
            model = ChatOpenAI(model="agent", **fields).bind_tools([weather])
            question = HumanMessage("Weather?")
            first, *rest = model.stream([question])
            for call in (model.invoke([question]), sum(rest, first)):
                turns = [question, call, weather.invoke(call.tool_calls[0])]
                self.assertEqual(model.invoke(turns).text, ANSWER)
                self.assertEqual("".join(chunk.text for chunk in model.stream(turns)), ANSWER)
        self.assertEqual(self.cities, ["Zürich"] * 4)
        # By default it fetches OpenAI's vocabulary, and sends tokens of that.
        self.assert_vectors(OpenAIEmbeddings(check_embedding_ctx_length=False).embed_documents(TEXTS))
