from django.urls import include, path

from annotation_site.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    # Raters make nearly all requests, so their paths are tried first.
    path("", include("studies.rating.urls")),
    path("", include("studies.accounts.urls")),
    path("", include("studies.jobs.urls")),
    path("", include("studies.design.urls")),
    path("", include("studies.rating.monitor.urls")),
    path("", include("studies.analysis.urls")),
    path("", include("studies.reports.urls")),
    path("", include("studies.reports.uploads.urls")),
    path("", include("studies.api.urls")),
]
