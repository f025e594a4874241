"""The tests of tools again, on each family's published template. They skip without the folder of those."""

import os
import unittest
from pathlib import Path

import tools_test

TEMPLATES = Path(os.environ["PARLOR_PUBLIC_DATA"], "chat-templates")


@unittest.skipUnless(TEMPLATES.exists(), "PARLOR_PUBLIC_DATA has no chat-templates")
class PublishedTemplates(tools_test.Tools):
    # The folder has none for Mistral Small.
    families = [family for family in tools_test.FAMILIES if "Mistral-Small" not in family.template]

    def template_of(self, family: tools_test.Family) -> str:
        return (TEMPLATES / f"{family.template}.jinja").read_text()

    def test_roles_may_come_in_an_order_that_the_template_refuses(self) -> None:
        self.assert_any_order_of_roles_reaches_the_prompt(self.template_of(tools_test.family_of("Qwen3.5")))
