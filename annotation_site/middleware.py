"""What holds for every request."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.template.loader import render_to_string

from studies import limits
from studies.jobs.faults import outage

logger = logging.getLogger(__name__)
TEXT_TYPES = ("text/", "application/json", "image/svg+xml")


class CompressText(GZipMiddleware):
    """Leaves alone what is compressed already, such as images and workbooks, and parts of files."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code == 200 and response.get("Content-Type", "").startswith(TEXT_TYPES):
            return super().process_response(request, response)
        return response


class Guard:
    """Refuses what no view could use, and answers 503 when the database, disk or media store fails."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        # PostgreSQL cannot even search for this character.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return _refusal(request, 400, "The address holds a null character.")
        length = str(request.META.get("CONTENT_LENGTH", ""))
        size = int(length) if length.isdecimal() else 0
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and size > (limit := _size_limit(request)):
            return _refusal(
                request, 413, f"This request is larger than the limit of {limit // limits.MB} MB."
            )
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if (reason := outage(error)) is None:
            return None
        logger.error("%s %s: %s", request.method, request.path, reason, exc_info=error)
        response = _refusal(request, 503, reason)
        response["Retry-After"] = "5"
        return response


def _size_limit(request: HttpRequest) -> int:
    """Only a researcher's files may be large. The API checks a token before it reads the body."""
    by_token = request.path.startswith("/api/") and "Authorization" in request.headers
    if request.content_type == "multipart/form-data" and (by_token or request.user.is_authenticated):
        return limits.UPLOAD_BYTES
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _refusal(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    if "text/html" in request.headers.get("Accept", ""):
        # Without the request, so that drawing the page needs no database.
        return HttpResponse(render_to_string("refusal.html", {"reason": reason}), status=status)
    return JsonResponse({"detail": reason}, status=status)
