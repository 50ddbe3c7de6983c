from django.db import models

from studies.analysis.models import Analysis


class Rendering(models.Model):
    """One form of a report, kept so that its charts are drawn once. It can always be made anew."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="+", db_index=False)
    form = models.CharField(max_length=10, help_text="A file extension, or `page` for the site's own page.")
    stamp = models.CharField(max_length=100, help_text="What it was drawn by and from.")
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "form"], name="one_rendering_per_form")]
