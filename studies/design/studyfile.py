"""The study file: reads one into a draft, and writes a study as one, alone or zipped with its items."""

import re
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import orjson
import tomli_w

from studies import limits
from studies.design import media
from studies.design.access import Visitor
from studies.design.drafts import new_study
from studies.design.items import Imported, Progress, import_images
from studies.design.models import Study
from studies.design.passages import NO_UNIT, import_table, import_tei
from studies.design.seats import check_ready
from studies.design.spec import Items, Spec, parse_spec
from studies.errors import InputError
from studies.intake.archives import leaves_folder, list_files
from studies.intake.items import ItemRow, split_sentences
from studies.intake.tei import read_book

STUDY_FILE, IMAGES, TABLE, BOOK = "study.toml", "images", "items.jsonl", "book.xml"
_SLIPS = {
    r"[=\[,]\s*[“”„‘’]": 'Use straight quotation marks ("), not curly ones.',
    r'"[^"]*\\': "Write a path with / between its folders, or put it in 'single quotes'.",
    r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\s*(#|$)": "Write true or false, in lower case.",
    r"=\s*\d+(,\d|%)": "Write a share with a point, as in 0.25.",
    r"=\s*(?!true|false)[^\W\d]": "Put text in quotation marks.",
    r"^\s*\w+\s*:": "Write = between a key and its value.",
}


def read_study_file(path: Path) -> Spec:
    try:
        if path.stat().st_size > limits.STUDY_FILE_BYTES:
            raise InputError(f"a study file holds at most {limits.STUDY_FILE_BYTES // limits.MB} MB.")
        spec = parse_spec(tomllib.loads(text := path.read_text(encoding="utf-8-sig")))
        spec.design.refuse_unused(spec.design.model_fields_set)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a study file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path.name}: a TOML file must be UTF-8. Save it in that encoding.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. {_mend(text, str(error))}") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return spec


def _mend(text: str, error: str) -> str:
    """What to do about the line that TOML's message names."""
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    for pattern, mend in _SLIPS.items():
        if re.search(pattern, line):
            return mend
    return "Correct that line."


def create_from_file(*, path: Path, progress: Progress | None = None) -> tuple[Study, Imported]:
    """For the command line, where the file may name any path. A study that could not launch is not kept."""
    if path.suffix.lower() == ".zip":
        return create_from_upload(path=path, owner=None, progress=progress)
    spec, imported = read_study_file(path), Imported()
    try:
        with new_study(spec=spec, owner=None) as study:
            imported = _import_items(study, spec.items, path.parent, None, progress)
            if _paths(spec.items):
                check_ready(study)
    except InputError as error:
        # Files that were left out are often why there are too few items.
        place, left_out = f"{error.field}: " if error.field else "", imported.refused
        cause = f" Left out ({len(left_out):,} in all): {' '.join(left_out[:3])}" if left_out else ""
        raise InputError(f"{path.name}: {place}{error}{cause}") from None
    return study, imported


def create_from_upload(
    *, path: Path, owner: Visitor | None, progress: Progress | None = None
) -> tuple[Study, Imported]:
    """A zip brings its items, and a bare study file only settings: no upload reads this machine's files."""
    if path.suffix.lower() != ".zip":
        with new_study(spec=_with_free_slug(read_study_file(path)), owner=owner) as study:
            return study, Imported()
    with TemporaryDirectory() as scratch:
        found = _unpack(path, Path(scratch))
        spec = read_study_file(found)
        if outside := [name for name in _paths(spec.items) if leaves_folder(name)]:
            raise InputError(f"{found.name}: items: “{outside[0]}” lies outside the zip. Put it inside.")
        with new_study(spec=_with_free_slug(spec), owner=owner) as study:
            return study, _import_items(study, spec.items, found.parent, owner, progress)


def _paths(items: Items) -> list[str]:
    return [name for name in (items.images, items.table, items.tei) if name]


def _with_free_slug(spec: Spec) -> Spec:
    return spec.changed(slug=None) if Study.objects.filter(slug=spec.slug or "").exists() else spec


def _unpack(archive: Path, folder: Path) -> Path:
    for file in list_files(archive):
        target = folder / file.name
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read())
        except OSError as error:
            raise InputError(f"{archive.name}: “{file.name}” cannot be unpacked: {error.strerror}.") from None
    found = [path for path in folder.rglob("*.toml") if path.is_file()]
    if len(found) != 1:
        raise InputError(f"{archive.name} holds {len(found)} study files (.toml), and must hold one.")
    return found[0]


def _import_items(
    study: Study, items: Items, folder: Path, actor: Visitor | None, progress: Progress | None
) -> Imported:
    def locate(name: str) -> Path:
        return folder / name.replace("\\", "/")

    steps = []
    if items.images:
        path = locate(items.images)
        steps.append(
            import_images(study=study, path=path, actor=actor, progress=progress, is_only_source=True)
        )
    if items.tei:
        steps.append(import_tei(study=study, path=locate(items.tei), actor=actor))
    if items.table:
        steps.append(import_table(study=study, path=locate(items.table), actor=actor))
    return Imported(added=study.items.count(), refused=[line for step in steps for line in step.refused])


def study_toml(study: Study) -> str:
    """The settings. Its paths are those inside the zip that `write_study_zip` makes."""
    spec = study.spec
    data: dict[str, Any] = {"title": spec.title, "slug": study.slug, "seed": spec.seed}
    data |= spec.model_dump(mode="json", exclude_defaults=True, exclude={"design": spec.design.unused_keys})
    data["design"] = {"kind": spec.design.kind} | data.get("design", {})
    has = {
        ("images", IMAGES): study.items.exclude(image="").exists(),
        ("tei", BOOK): bool(study.tei),
        ("table", TABLE): next(_table_rows(study), None) is not None,
    }
    data["items"] = dict(pair for pair, present in has.items() if present) | data.get("items", {})
    # TOML's multi-line strings would turn \r\n into \n.
    return tomli_w.dumps(data, multiline_strings=not re.search(r"\\r", repr(data)))


def write_study_zip(study: Study, file: IO[bytes]) -> None:
    """The study file with everything that it names. Creating a study from it gives the same plan."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(STUDY_FILE, study_toml(study), zipfile.ZIP_DEFLATED)
        if study.tei:
            archive.writestr(BOOK, media.read(study.tei), zipfile.ZIP_DEFLATED)
        if lines := b"".join(orjson.dumps(row) + b"\n" for row in _table_rows(study)):
            archive.writestr(TABLE, lines, zipfile.ZIP_DEFLATED)
        for name, original in dict(
            study.items.exclude(image="").values_list("image_name", "original")
        ).items():
            archive.writestr(f"{IMAGES}/{name}", media.read(original))


def _table_rows(study: Study) -> Iterator[dict[str, object]]:
    """What the image files and the book do not say. Sentences are cut anew, and need a row only for gold."""
    with_sentences = "sentence" in study.spec.passage_sizes
    shown = set(study.items.exclude(text="").values_list("image_name", flat=True))
    for item in study.items.order_by("id").iterator():
        if item.paragraph_id and (item.gold is None or not with_sentences):
            continue
        usual_unit = "" if study.tei or item.name in shown else item.name
        if item.text or item.gold is not None or item.metadata or item.unit != usual_unit:
            own: dict[str, object] = {
                "item": item.name,
                "unit": item.unit or NO_UNIT,
                "image": item.image_name,
                "text": item.text,
                "gold": "" if item.gold is None else "|".join(item.gold) or "–",
            }
            yield own | {column: value for column, value in item.metadata.items() if column not in own}
    for row in _removed(study):
        yield {"item": row.name, "unit": NO_UNIT, "text": row.text}


def _removed(study: Study) -> list[ItemRow]:
    """Passages that were taken out, and that the book or the cutting of sentences would bring back."""
    rows = []
    if study.tei:
        book = read_book(BOOK, media.read(study.tei))
        rows += book.rows + book.repeats
    if "sentence" in study.spec.passage_sizes:
        whole = study.items.filter(size="paragraph").values_list("name", "text")
        paragraphs = [ItemRow(name, text=text, size="paragraph") for name, text in whole]
        rows += split_sentences(paragraphs, study.spec.language)
    names = set(study.items.values_list("name", flat=True)) if rows else set()
    return [row for row in rows if row.name not in names]
