from django.urls import path

from studies.reports.planner import views

urlpatterns = [path("studies/<slug:slug>/planner/", views.planner, name="planner")]
