from django.urls import include, path

from studies.reports import views

of_a_study = [
    path("results/", views.results, name="results"),
    path("results/analyse/", views.analyse, name="analyse"),
    path("results/<int:number>/", views.results, name="results"),
    path("results/<int:number>/<str:name>", views.download, name="download"),
    path("downloads/<str:name>", views.download, name="download"),
]

urlpatterns = [
    path("studies/<slug:slug>/", include(of_a_study)),
    path("", include("studies.reports.planner.urls")),
    path("reports/", views.all_reports, name="all-reports"),
    path("", include("studies.reports.markup_page")),
]
