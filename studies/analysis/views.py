"""The pages on which a researcher settles disagreement, sets the threshold and compares models."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from studies.analysis import labels, model_raters
from studies.analysis.gallery import cards_of
from studies.analysis.models import BULKY, Analysis
from studies.analysis.results.labels import add_counts
from studies.analysis.runs import has_answers, has_newer_answers, latest_analysis, start_analysis
from studies.analysis.templatetags.results import percent
from studies.design.access import role_in
from studies.design.models import Role, Study
from studies.design.pages.common import study_view, whole_numbers
from studies.design.pages.received import on_disk
from studies.errors import InputError

PAGE_ITEMS = 24
DECISIONS = {"yes": True, "no": False, "open": None}


def show(
    request: HttpRequest, study: Study, page_name: str, analysis: Analysis | None, **context: Any
) -> HttpResponse:
    newest = study.analyses.filter(erased=False).select_related("job").defer(*BULKY).first()
    shared = {
        "study": study,
        "analysis": analysis,
        "job": newest.job if newest and not newest.done else None,
        "stale": analysis and has_newer_answers(analysis),
        "can_edit": role_in(study, request.user) >= Role.EDITOR,
    }
    return render(request, f"analysis/{page_name}.html", shared | context)


@study_view(back="study")
@require_safe
def disagreement(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = latest_analysis(study)
    if analysis is None:
        return show(request, study, "disagreement", None)
    concepts = study.spec.concepts
    index = min([*whole_numbers(request.GET.getlist("concept")), 0][0], len(concepts) - 1)
    stored = get_object_or_404(analysis.sheets, concept=index)
    page = Paginator(range(stored.rated), PAGE_ITEMS).get_page(request.GET.get("page"))
    first = max(page.start_index() - 1, 0)
    return show(
        request,
        study,
        "disagreement",
        analysis,
        concepts=zip(concepts, analysis.sheets.values_list("disputed", flat=True), strict=True),
        concept=concepts[index],
        sheet=stored,
        page=page,
        cards=cards_of(analysis, stored, range(first, page.end_index())),
    )


@study_view(back="disagreement")
@require_POST
def adjudicate(request: HttpRequest, study: Study) -> HttpResponse:
    sent = request.POST
    numbers = whole_numbers([sent.get(name, "") for name in ("item", "concept", "page")])
    if len(numbers) < 3 or sent.get("decision") not in DECISIONS:
        raise InputError("That decision is incomplete. Make it again.")
    item, concept, page = numbers
    value = DECISIONS[sent["decision"]]
    labels.adjudicate(study=study, item_id=item, concept=concept, value=value, actor=request.user)
    if not request.accepts("text/html"):
        return HttpResponse(status=204)
    return redirect(f"{reverse('disagreement', args=[study.slug])}?concept={concept}&page={page}#item-{item}")


@study_view(back="labels")
def labels_page(request: HttpRequest, study: Study) -> HttpResponse:
    sent = request.POST if request.method == "POST" else request.GET
    saved = labels.threshold_of(study)
    threshold = labels.parse_threshold(sent.get("threshold", saved))
    if request.method == "POST":
        labels.set_threshold(study=study, threshold=threshold, actor=request.user)
        messages.success(request, f"The downloads now use a threshold of {threshold:.0%}.")
        return redirect("labels", study.slug)
    analysis = latest_analysis(study)
    rows = labels.counts_at(analysis, threshold) if analysis else []
    context = {
        "threshold": threshold,
        "saved": saved,
        "rows": [(study.spec.concepts[row.concept].name, _cells(row)) for row in rows],
        "total": add_counts([row.counts for row in rows], threshold),
    }
    if analysis and request.headers.get("HX-Target") == "counts":
        return render(request, "analysis/counts.html", {"study": study, **context})
    return show(request, study, "labels", analysis, **context)


def _cells(row: labels.ConceptCounts) -> list[str]:
    counts = row.counts
    whole = (counts["positive"], counts["negative"], counts["uncertain"], row.decided)
    return [
        *(f"{n:,}" for n in whole),
        f"{counts['expected_errors']:,.1f}",
        percent(counts["expected_error"], 2),
    ]


class ModelForm(forms.Form):
    name = forms.CharField(
        max_length=model_raters.NAME_LENGTH, help_text="With its version, as the report should name it."
    )
    file = forms.FileField(label="Its labels", help_text="CSV, XLSX or JSON Lines.")


@study_view(back="model-raters")
def models_page(request: HttpRequest, study: Study) -> HttpResponse:
    form = ModelForm(request.POST, request.FILES) if request.method == "POST" else ModelForm()
    if form.is_valid():
        try:
            with on_disk(form.cleaned_data["file"]) as path:
                model, notes = model_raters.import_model(
                    study=study, name=form.cleaned_data["name"], path=path, actor=request.user
                )
        except InputError as error:
            form.add_error("name" if error.field == "name" else "file", str(error))
        else:
            imported = f"Imported {model.ratings:,} labels for {model.items:,} items."
            (messages.warning if notes else messages.success)(request, " ".join([imported, *notes]))
            return _analyse_again(request, study)
    analysis, models = latest_analysis(study), list(study.model_raters.defer("item_ids", "labels"))
    document = analysis.document if analysis and models else None
    compared = {one["name"]: one for one in document["models"]} if document else {}
    # A model that was imported later may bear the name of one that the analysis saw.
    rows = [
        (one, compared.get(one.name) if analysis and one.pk in analysis.marks["models"] else None)
        for one in models
    ]
    return show(
        request,
        study,
        "models",
        analysis,
        form=form,
        models=rows,
        opened=whole_numbers(request.GET.getlist("model")),
    )


@study_view(back="model-raters")
@require_POST
def change_model(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    model, action = (
        get_object_or_404(study.model_raters.defer("item_ids", "labels"), pk=pk),
        request.POST.get("action"),
    )
    if action == "remove":
        model_raters.remove_model(model=model, actor=request.user)
    elif action in ("count", "ignore"):
        model_raters.count_in_labels(model=model, counted=action == "count", actor=request.user)
    else:
        raise Http404
    return _analyse_again(request, study)


def _analyse_again(request: HttpRequest, study: Study) -> HttpResponse:
    if has_answers(study):
        start_analysis(study=study, user=request.user)
    return redirect("model-raters", study.slug)
