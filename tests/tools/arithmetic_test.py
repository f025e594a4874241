"""The built-in tools, against Python's fractions, decimal, math and zoneinfo."""

import math
import random
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal, localcontext
from fractions import Fraction
from zoneinfo import ZoneInfo

from running import ToolsTest


def random_expression(chance: random.Random, depth: int) -> str:
    if depth == 0:
        return str(chance.randrange(1, 10 ** chance.choice([1, 3, 25]))) + chance.choice(["", "", ".5", ".037"])
    left, right = random_expression(chance, depth - 1), random_expression(chance, chance.randrange(depth))
    forms = [f"{left} {sign} {right}" for sign in ("+", "-", "*", "/", "%")]
    forms.append(f"({left} // {right} * 1)")  # In Python, // alone gives an int, whose quotients are floats.
    return chance.choice([*forms, f"({left} - {right})", f"({left}) ** {chance.randint(-3, 4)}", f"(-{left})"])


class BuiltIn(ToolsTest):
    def setUp(self) -> None:
        super().setUp()
        self.configure()

    def calculate(self, expression: str) -> str:
        return self.call("calculate", expression=expression)

    def check_exact(self, expression: str, expected: Fraction | int | str) -> None:
        with self.subTest(expression):
            shown, _, note = self.calculate(expression).splitlines()[0].partition(" ")
            error = abs(Fraction(shown) - Fraction(expected))
            self.assertEqual("rounded" in note, error != 0, shown)
            self.assertLessEqual(error, min(Fraction(1, 10**15), abs(Fraction(expected)) / 10**13))
            if "exactly" in note:
                self.assertEqual(Fraction(note.split()[-1][:-1]), expected)

    def test_random_expressions(self) -> None:
        chance = random.Random(1)
        for _ in range(80):
            expression = random_expression(chance, 3)
            try:
                expected = eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", expression))
            except ZeroDivisionError:
                self.assertIn("divides by zero", self.failure("calculate", expression=expression))
            else:
                self.check_exact(expression, expected)

    def test_what_people_and_models_write(self) -> None:
        cases: dict[str, Fraction | int | str] = {
            "2^10": 1024,
            "2^3^2": 512,
            "-2^2": -4,
            "1,234 × 5": 6170,
            "$1,234,567.50 − 0.5 = ?": 1234567,
            "3 x 4 ÷ 8": "1.5",
            "0.1 + 0.2": "0.3",
            "010 + 0x10": 26,
            "1.5e3 + 2E-2": "1500.02",
            "15% of 80": 12,
            "80 * 15%": 12,
            "200 + 10%": 220,
            "5% + 10%": "0.15",
            "10 % 3": 1,
            "-7 mod 3": 2,
            "2(3 + 4)": 14,
            "5² + √16 + 2⁻¹": "29.5",
            r"\frac{1}{3} \times 2": Fraction(2, 3),
            "math.sqrt(1,522,756)": 1234,
            "sqrt(10^400 + 2 * 10^200 + 1)": 10**200 + 1,
            "(-27/8)^(2/3)": Fraction(9, 4),
            "100!": math.factorial(100),
            "comb(100, 50)": math.comb(100, 50),
            "gcd(120,180) + lcm(4, 6)": 72,
            "max(1,200, 900)": 1200,
            "mean([1, 2, 4])": Fraction(7, 3),
            "round(-2.5) + ceil(0.1)": -2,
            "round(sqrt(2), 3)": "1.414",
            "1000 * (1 + 0.05/12)^120": 1000 * (1 + Fraction(5, 1200)) ** 120,
            "7^5000": 7**5000,
        }
        for expression, expected in cases.items():
            self.check_exact(expression, expected)

    def test_an_inexact_result_has_only_right_digits(self) -> None:
        with localcontext(prec=60):
            cases = {
                "sqrt(2)": Decimal(2).sqrt(),
                "e^10": Decimal(10).exp(),
                "log(7)": Decimal(7).ln(),
                "log(1024, 2)": Decimal(10),
                "sin(30°)": Decimal("0.5"),
                "sqrt(10^12 + 1) - 10^6": Decimal(10**12 + 1).sqrt() - 10**6,
                "(1 + 0.05/365)^(365 * 30)": (1 + Decimal("0.05") / 365) ** (365 * 30),
            }
        for expression, expected in cases.items():
            with self.subTest(expression):
                found = re.match(r"(\S+) \(rounded to (\d+) digits\)", self.calculate(expression))
                assert found
                self.assertGreaterEqual(int(found[2]), 5)
                self.assertLess(
                    abs(Decimal(found[1]) - expected), 10 ** Decimal(expected.adjusted() + 1 - int(found[2]))
                )
        self.assertEqual(self.calculate("sin(pi)"), "0 (rounded)")

    def test_what_has_no_value_is_refused(self) -> None:
        for expression, cause in {
            "1 / (2 - 2)": "divides by zero",
            "0^-1": "divides by zero",
            "sqrt(-1)": "not a real number",
            "tan(pi / 2)": "undefined",
            "9^9^9^9": "more than 5000 digits",
            "1e999999999999": "more than 5000 digits",
            "1000000000!": "more than 5000 digits",
            "2.5!": "whole numbers",
            "1,5 + 1": "with a point",
            "1 000": 'at "000"',
            "(1 + 2": "ends too soon",
            "": "ends too soon",
            "2 * price": '"price" is unknown',
            "(" * 2000: "too deeply",
            "sqrt 1" * 600 + "1" * 500: "more than 4000 characters",
        }.items():
            with self.subTest(expression[:20]):
                self.assertIn(cause, self.failure("calculate", expression=expression))
        self.assertIn('"expression"', self.failure("calculate", formula="1"))

    def test_the_time(self) -> None:
        self.environment["TZ"] = "Asia/Kolkata"
        for given, zone in (("Asia/Tokyo", "Asia/Tokyo"), ("new york", "America/New_York"), (None, "Asia/Kolkata")):
            shown = self.call("current_time", timezone=given) if given else self.call("current_time")
            then = datetime.fromisoformat(shown.partition("(")[2][:-1])
            self.assertLess(abs(then - datetime.now(UTC)), timedelta(minutes=1))
            self.assertIn(f"{then.astimezone(ZoneInfo(zone)):%A, %-d %B %Y, %H:%M:%S} in {zone}", shown)
        self.assertIn("not a time zone", self.failure("current_time", timezone="Mars/Olympus"))
        self.assertIn('"timezone"', self.failure("current_time", zone="Asia/Tokyo"))
