from django.urls import path

from studies.jobs import views

urlpatterns = [path("jobs/<int:pk>/", views.progress, name="job-progress")]
