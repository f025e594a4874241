"""The tests of tools again, on each family's published template. Those that the folder lacks are left out."""

import os
import unittest
from dataclasses import replace
from pathlib import Path

import tools_test

TEMPLATES = Path(os.environ["PARLOR_PUBLIC_DATA"], "chat-templates")

GLM = tools_test.family_of("GLM")
# Other models' templates for the same syntaxes.
RELATIVES = [
    replace(GLM, template="RecursiveSI-flint", reply="<think>Hm" + GLM.reply),
    *(
        replace(tools_test.family_of(family), template=template)
        for family, templates in {
            "Qwen3-0.6B": ["ibm-granite-granite-4.0", "ibm-granite-granite-4.1", "Qwen-Qwen3-VL"],
            "Qwen3.5": ["LFM3", "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16"],
            "LFM2.5": ["LFM2-8B-A1B", "LFM2.5-8B-A1B"],
        }.items()
        for template in templates
    ),
]


@unittest.skipUnless(TEMPLATES.exists(), "PARLOR_PUBLIC_DATA has no chat-templates")
class PublishedTemplates(tools_test.Tools):
    families = [
        family for family in tools_test.FAMILIES + RELATIVES if (TEMPLATES / f"{family.template}.jinja").exists()
    ]

    def template_of(self, family: tools_test.Family) -> str:
        # Some tests name their families, whether or not the folder has them.
        file = TEMPLATES / f"{family.template}.jinja"
        return file.read_text() if file.exists() else super().template_of(family)

    def test_roles_may_come_in_an_order_that_the_template_refuses(self) -> None:
        self.assert_any_order_of_roles_reaches_the_prompt(self.template_of(tools_test.family_of("Qwen3.5")))
