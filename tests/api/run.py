"""run.py MODULE runs one module of tests. It ends with 1 if any failed or none ran, else with 77 if any was skipped."""

import os
import sys
import unittest

# The clients must reach nothing but the test's own server: no proxy, no user's account, and no telemetry.
for name in list(os.environ):
    if name.upper().endswith("_PROXY") or name.startswith(("OPENAI", "ANTHROPIC", "OLLAMA", "LANGCHAIN", "LANGSMITH")):
        del os.environ[name]
os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "OTEL_SDK_DISABLED": "true"}

result = unittest.main(sys.argv[1], argv=sys.argv[:1], verbosity=2, exit=False, warnings="ignore").result
sys.exit(1 if not result.wasSuccessful() or not result.testsRun else 77 if result.skipped else 0)
