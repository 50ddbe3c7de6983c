"""A study's results page, its downloads, and the admins' page of all reports."""

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST

from studies.accounts.admin_views import admin_required
from studies.analysis.models import Analysis
from studies.analysis.runs import start_analysis
from studies.design.models import Stage, Study
from studies.design.pages.common import study_view
from studies.reports import downloads
from studies.reports.formats import PAGE
from studies.reports.renderings import rendering
from studies.reports.standing import standing


@study_view(back="results")
def results(request: HttpRequest, study: Study, number: int | None = None) -> HttpResponse:
    context = standing(study, request.user)
    shown = (
        context["latest"] if number is None else get_object_or_404(study.analyses.finished(), number=number)
    )
    context |= {
        "analysis": shown,
        "page": Paginator(study.analyses.finished(), 10).get_page(request.GET.get("page")),
        "report": shown and mark_safe(rendering(analysis=shown, form=PAGE).decode()),
    }
    return render(request, "reports/results.html", context)


@study_view(back="results")
@require_POST
def analyse(request: HttpRequest, study: Study) -> HttpResponse:
    start_analysis(study=study, user=request.user)
    return redirect("results", study.slug)


@study_view(back="results")
def download(
    request: HttpRequest, study: Study, name: str, number: int | None = None
) -> StreamingHttpResponse:
    if name not in downloads.NAMES:
        raise Http404
    analysis = None if number is None else get_object_or_404(study.analyses.finished(), number=number)
    return downloads.study_download(study=study, name=name, user=request.user, analysis=analysis).response()


@admin_required
def all_reports(request: HttpRequest) -> HttpResponse:
    latest = Analysis.objects.filter(study=OuterRef("pk")).finished()
    studies = (
        Study.objects.exclude(stage=Stage.DRAFT)
        .annotate(
            analysis=Subquery(latest.values("number")[:1]),
            analysed_at=Subquery(latest.values("created_at")[:1]),
        )
        .order_by("-id")
    )
    page = Paginator(studies, 50).get_page(request.GET.get("page"))
    return render(request, "reports/all_reports.html", {"page": page})
