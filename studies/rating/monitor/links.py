"""Rater links as the researcher hands them out."""

from collections.abc import Iterable
from textwrap import wrap
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

from studies.rating.models import Rater
from studies.rating.roster import rater_link


class SeatLink(NamedTuple):
    rater: Rater
    url: str
    code: str


def base_url(request: HttpRequest) -> str:
    return str(settings.SITE_URL) or request.build_absolute_uri("/").rstrip("/")


def site_is_local(request: HttpRequest) -> bool:
    return urlsplit(base_url(request)).hostname in ("localhost", "127.0.0.1", "::1")


def seat_links(request: HttpRequest, raters: Iterable[Rater]) -> list[SeatLink]:
    base = base_url(request)
    return [SeatLink(rater, rater_link(rater, base), "-".join(wrap(rater.code, 4))) for rater in raters]
