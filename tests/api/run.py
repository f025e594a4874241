"""run.py MODULE runs one module of tests. It ends with 1 if any failed or none ran, else with 77 if any was skipped."""

import sys
import unittest

result = unittest.main(sys.argv[1], argv=sys.argv[:1], verbosity=2, exit=False, warnings="ignore").result
sys.exit(1 if not result.wasSuccessful() or not result.testsRun else 77 if result.skipped else 0)
