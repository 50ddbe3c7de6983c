"""Everything that can be downloaded, for the pages and the API alike."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from studies.analysis import exports
from studies.analysis.models import Analysis
from studies.analysis.runs import latest_analysis
from studies.design.access import Visitor, log
from studies.design.models import Study
from studies.errors import InputError
from studies.reports.dataset.examples import data_set_chunks
from studies.reports.formats import MEDIA_TYPES
from studies.reports.renderings import check_readable, document_of, rendering

REPORTS = tuple(f"report{extension}" for extension in MEDIA_TYPES)
DATA_SET = "dataset.zip"
NAMES = (*REPORTS, *(f"{kind}.csv" for kind in exports.KINDS), DATA_SET)
_NEED_ANALYSIS = (*REPORTS, "labels.csv", DATA_SET)
_MEDIA_TYPES = MEDIA_TYPES | {".csv": "text/csv; charset=utf-8"}


@dataclass(frozen=True)
class Download:
    stem: str
    extension: str
    chunks: Iterable[bytes | str]

    @property
    def file_name(self) -> str:
        return self.stem + self.extension

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self.extension]

    def response(self) -> StreamingHttpResponse:
        headers = {
            "Content-Disposition": content_disposition_header(True, self.file_name),
            "Cache-Control": "private, no-store",
        }
        return StreamingHttpResponse(self.chunks, content_type=self.media_type, headers=headers)


def study_download(*, study: Study, name: str, user: Visitor, analysis: Analysis | None = None) -> Download:
    """One of NAMES, entered in the study's log.

    Reports, labels and the data set come from `analysis`, by default the latest. The other tables hold the
    answers as they are now.
    """
    if name not in NAMES:
        raise InputError(f"There is no download called {name!r}. Choose one of {', '.join(NAMES)}.")
    kind, _, ending = name.partition(".")
    stem = f"{study.slug}-simulated-{kind}" if study.simulated else f"{study.slug}-{kind}"
    if name in _NEED_ANALYSIS:
        analysis = _finished(analysis or latest_analysis(study))
        download = Download(f"{stem}-{analysis.number}", f".{ending}", _chunks_from(analysis, name))
        detail = f"analysis {analysis.number}"
    else:
        download, detail = Download(stem, f".{ending}", exports.export_chunks(study, kind)), ""
    log(study=study, actor=user, action=f"downloaded {name}", detail=detail)
    return download


def _finished(analysis: Analysis | None) -> Analysis:
    if analysis is None:
        raise InputError("This download comes from an analysis, and the study has none. Analyse it first.")
    check_readable(analysis)
    return analysis


def _chunks_from(analysis: Analysis, name: str) -> Iterable[bytes | str]:
    if name in REPORTS:
        return [rendering(analysis=analysis, form=name.removeprefix("report"))]
    if name == DATA_SET:
        return data_set_chunks(analysis, document_of(analysis))
    return exports.export_chunks(analysis.study, "labels", analysis=analysis)
