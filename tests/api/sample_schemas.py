"""Ten varied schemas, each with a question that suits it."""

from typing import Any

Json = dict[str, Any]


def record(**properties: Any) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def text(longest: int = 30) -> Json:
    return {"type": "string", "maxLength": longest}


def whole(least: int, most: int) -> Json:
    return {"type": "integer", "minimum": least, "maximum": most}


def some(items: Json, least: int = 1, most: int = 3) -> Json:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


SAMPLES: dict[str, Json] = {
    "Invent a person.": record(name={"type": "string"}, age=whole(0, 120), student={"type": "boolean"}),
    "Is 'I love it' positive?": record(
        sentiment={"enum": ["positive", "negative", "neutral"]},
        confidence={"type": "number", "minimum": 0, "maximum": 1},
    ),
    "List some fruits.": some({"type": "string", "minLength": 3, "maxLength": 12}, 2, 5),
    "Write an order.": record(id=whole(1000, 9999), lines=some(record(item=text(), price={"type": "number"}))),
    "Plan a meeting.": record(
        day={"type": "string", "format": "date"},
        host={"type": "string", "format": "email"},
        room={"type": "string", "pattern": r"^[A-Z]{2}-\d{3}$"},
    ),
    "Describe a shape.": {
        "oneOf": [
            record(kind={"const": "circle"}, radius={"type": "number", "exclusiveMinimum": 0}),
            record(kind={"const": "box"}, sides={"type": "array", "prefixItems": [whole(1, 9)] * 2, "items": False}),
        ]
    },
    "Give a line between two points.": {
        **record(start={"$ref": "#/$defs/point"}, end={"anyOf": [{"$ref": "#/$defs/point"}, {"type": "null"}]}),
        "$defs": {"point": record(x=whole(-50, 50), y=whole(-50, 50))},
    },
    "Give an address.": {
        "type": "object",
        "properties": {"street": text(), "flat": {"type": ["integer", "null"]}, "city": text(), "note": text()},
        "required": ["city"],
    },
    "Score some players.": {
        "type": "object",
        "propertyNames": text(12),
        "additionalProperties": whole(0, 100),
        "maxProperties": 3,
    },
    "Describe a book.": {
        "allOf": [
            {"type": "object", "properties": {"título": text(), "year": {"minimum": 1450}}, "required": ["título"]},
            {
                "properties": {"year": whole(0, 2030), "tags": some({"enum": ["小説", 'a "b"', None]})},
                "required": ["year"],
            },
        ]
    },
}


def response_format(schema: Json) -> Json:
    return {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
