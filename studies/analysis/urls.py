from django.urls import include, path

from studies.analysis import views
from studies.analysis.followup.views import followup

of_a_study = [
    path("disagreement/", views.disagreement, name="disagreement"),
    path("disagreement/decide/", views.adjudicate, name="adjudicate"),
    path("labels/", views.labels_page, name="labels"),
    path("followup/", followup, name="followup"),
    path("models/", views.models_page, name="model-raters"),
    path("models/<int:pk>/", views.change_model, name="change-model"),
]

urlpatterns = [path("studies/<slug:slug>/", include(of_a_study))]
