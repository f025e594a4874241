"""Many clients at once, and clients that leave."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from select import select

from serving import CHAT, ENDLESS, ROOMY, ApiTest, read_until


class Load(ApiTest):
    def test_many_clients_get_their_own_replies_and_memory_stays_flat(self) -> None:
        with self.scripted([], *ROOMY) as served:

            def ask(seed: int) -> str:
                body = {"prompt": f"Client {seed}", "seed": seed, "max_tokens": 50, "ignore_eos": True}
                return str(json.loads(served.send("POST", "/v1/completions", body)[1])["choices"][0]["text"])

            def visit(number: int) -> None:
                if number % 4 == 0:
                    served.begin({**ENDLESS, "stream": number % 8 == 0}).close()
                elif number % 4 == 1:
                    self.assertEqual(served.send("POST", CHAT, '{"messages": [' + " " * 100_000)[0].status, 400)
                else:
                    self.assertEqual(ask(number), alone[number])

            alone = [ask(seed) for seed in range(32)]
            self.assertEqual(len(set(alone)), 32)
            memory = []
            with ThreadPoolExecutor(32) as clients:
                for _ in range(30):
                    list(clients.map(visit, range(32)))
                    memory.append(served.resident_bytes())
            self.assertLess(memory[-1] - memory[9], 4 << 20)

    def test_the_queue_is_bounded_and_those_who_leave_give_up_their_place(self) -> None:
        with self.scripted([], *ROOMY, "--parallel", "1") as served:
            with ExitStack() as connections:
                running = connections.enter_context(served.begin({**ENDLESS, "stream": True}))
                read_until(running, b"data: ")
                waiting = [connections.enter_context(served.begin(ENDLESS)) for _ in range(33)]
                (refused,), _, _ = select(waiting, [], [], 60)
                said = read_until(refused, b"queue_full")
                self.assertIn(b" 503 ", said)
                self.assertIn(b"Retry-After", said)
                self.assertEqual([model.id for model in served.client.models.list()], ["scripted"])
            # The client's own retries cover the moment that it takes to see the others leave.
            patient = served.client.with_options(max_retries=5, timeout=60)
            self.assertEqual(patient.completions.create(model="", prompt="a", max_tokens=1).usage.total_tokens, 2)
