"""Receives what is dropped on the items page. The page sends images in batches, and other files singly."""

from dataclasses import asdict

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_POST

from studies.design.items import Imported, import_images
from studies.design.models import Study
from studies.design.pages.common import study_view
from studies.design.pages.received import in_folder, log_refused, on_disk
from studies.design.passages import import_table, import_tei
from studies.errors import InputError

IMPORTERS = {"table": import_table, "book": import_tei, "archive": import_images}


@study_view(back="items")
@require_POST
def upload(request: HttpRequest, study: Study) -> JsonResponse:
    try:
        result = _import(request, study)
    except InputError as error:
        result = Imported(refused=[str(error)])
    log_refused(study=study, actor=request.user, refused=result.refused)
    return JsonResponse(asdict(result))


def _import(request: HttpRequest, study: Study) -> Imported:
    files, names = request.FILES.getlist("files"), request.POST.getlist("names")
    if not files or len(names) != len(files):
        raise InputError("No file arrived. Choose it again.")
    if importer := IMPORTERS.get(request.POST.get("kind", "")):
        with on_disk(files[0]) as path:
            return importer(study=study, path=path, actor=request.user)
    with in_folder(files, names) as (folder, refused):
        result = import_images(study=study, path=folder, actor=request.user)
    result.refused += refused
    return result
