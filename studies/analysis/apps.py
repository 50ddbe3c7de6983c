from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "studies.analysis"

    def ready(self) -> None:
        from studies.analysis.erasing import erase_analyses
        from studies.rating.steps import rater_withdrew

        rater_withdrew.connect(erase_analyses)
