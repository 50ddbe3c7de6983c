"""Mends the OpenAPI schema that drf-spectacular writes."""

from typing import Any

ANYTHING_OR_NULL = [{}, {"type": "null"}]


def allow_null_json(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """A nullable JSON field comes out as exactly one of "anything" and null, which null itself fails."""
    for component in result["components"]["schemas"].values():
        for field in component.get("properties", {}).values():
            if field.get("oneOf") == ANYTHING_OR_NULL:
                del field["oneOf"]
    return result
