"""The base of the forms that edit a study's settings."""

from functools import reduce
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

from studies.design.models import Study
from studies.design.pages.common import in_page_words, whole_numbers
from studies.design.spec import Section, Spec
from studies.design.wording import CORRECTABLE
from studies.errors import InputError


class SectionForm(forms.Form):
    """Fields are named after their path below `section`, with __ for a dot.

    A field that the visitor may not change, or that launch has frozen, is disabled.
    """

    path: ClassVar[str] = ""

    def __init__(
        self, study: Study, section: Section, data: Any = None, *, editable: bool, prefix: str | None = None
    ) -> None:
        initial = {name: _value_at(section, name.split("__")) for name in self.base_fields}
        super().__init__(data, initial=initial, prefix=prefix, use_required_attribute=False)
        self.study, self.section, self.editable = study, section, editable
        for name, field in self.fields.items():
            key = f"{self.path}.{name}".replace("__", ".").lstrip(".")
            field.disabled = not editable or not (study.is_draft or key in CORRECTABLE)
        self.adapt()

    def adapt(self) -> None:
        """Fit the fields to the study."""

    def changes(self) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for name in set(self.changed_data) & self.cleaned_data.keys():
            _put(changes, name.split("__"), self.cleaned_data[name])
        return changes

    def refuse(self, error: InputError, *, field: str) -> None:
        """Show the error at the field with this dotted path, or else above the form."""
        names = [name for name in self.fields if f"{field}.".startswith(f"{name.replace('__', '.')}.")]
        self.add_error(names[0] if names else None, in_page_words(error))


class RowForm(SectionForm):
    """One entry of a list of settings. `blank` is what a new one starts from."""

    blank: ClassVar[Section]


class SpecForm(SectionForm):
    """After `is_valid()`, `spec` holds the changed settings. It may edit one list too, a row per entry."""

    row_form: ClassVar[type[RowForm] | None] = None

    def __init__(self, study: Study, data: QueryDict | None = None, *, editable: bool = True) -> None:
        super().__init__(study, study.spec, data, editable=editable)
        self.spec: Spec = study.spec
        self.rows: list[RowForm] = []
        if row := self.row_form:
            stored = dict(enumerate(_value_at(study.spec, row.path.split("."))))
            numbers = whole_numbers(data.getlist("row")) if data is not None and study.is_draft else stored
            self.rows = [
                row(study, stored.get(n, row.blank), data, editable=editable, prefix=str(n)) for n in numbers
            ]
            self.new_row = row(study, row.blank, editable=editable, prefix="__row__")

    def rows_count(self) -> bool:
        """Whether the rows are in force. Where they are not, the stored ones stay as they are."""
        return True

    def is_valid(self) -> bool:
        row_form = self.row_form if self.is_bound and self.rows_count() else None
        if not all([super().is_valid(), *(row.is_valid() for row in self.rows if row_form)]):
            return False
        changes = self.changes()
        if row_form:
            _put(
                changes,
                row_form.path.split("."),
                [row.section.model_dump() | row.changes() for row in self.rows],
            )
        try:
            self.spec = self.study.spec.changed(**changes)
        except InputError as error:
            self.refuse(error, field=error.field)
            return False
        return True

    def refuse(self, error: InputError, *, field: str) -> None:
        for place, row in enumerate(self.rows):
            if f"{field}.".startswith(start := f"{row.path}.{place}."):
                return row.refuse(error, field=field[len(start) :])
        return super().refuse(error, field=field)


def _value_at(section: Section, keys: list[str]) -> Any:
    return reduce(lambda found, key: getattr(found, key), keys, section)


def _put(changes: dict[str, Any], keys: list[str], value: object) -> None:
    for key in keys[:-1]:
        changes = changes.setdefault(key, {})
    changes[keys[-1]] = value
