"""What goes into a data set."""

from dataclasses import dataclass
from typing import TypedDict

UNKNOWN = -1


class Rating(TypedDict):
    concept: str
    rater: str
    value: int


class Example(TypedDict):
    """One line of the data file. It holds no null, since loaders guess each type from the first lines."""

    item: str
    unit: str
    text: str
    labels: list[int]
    soft_labels: list[float]
    sources: list[str]
    ratings: list[Rating]
    metadata: str


FIELDS = {
    "item": "The item's name in the study.",
    "unit": "Items of one unit belong together, as the passages of one image do. Keep them in one split.",
    "text": "The passage, if the item has one.",
    "labels": f"For each concept: 1 positive, 0 negative, {UNKNOWN} uncertain or not rated.",
    "soft_labels": f"For each concept, the probability that it applies; {UNKNOWN} where it was not rated.",
    "sources": "For each concept, where the label comes from; empty where it was not rated.",
    "ratings": "Each rater's answer for each concept that they were asked about: 1 yes, 0 no.",
    "metadata": "The metadata that came with the item, as JSON.",
}
IMAGE_FIELD = "The image as the raters saw it."


@dataclass(frozen=True)
class About:
    """`concepts` pairs names with definitions, in the order of the label lists."""

    slug: str
    title: str
    language: str
    version: int
    date: str
    simulated: bool
    has_images: bool
    concepts: list[tuple[str, str]]
    threshold: float
    methods: str

    @property
    def data_file(self) -> str:
        """`datasets` ties images to their rows through a file called metadata."""
        return "metadata.jsonl" if self.has_images else "items.jsonl"
