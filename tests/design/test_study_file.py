import csv
import io
import zipfile

import pytest

from studies.design import media
from studies.design.drafts import copy_study, delete_study, set_stage, update_spec
from studies.design.items import import_images, remove_items, set_gold
from studies.design.models import Study
from studies.design.pairing import pair_passage
from studies.design.passages import import_table
from studies.design.seats import check_ready, plan_csv
from studies.design.studyfile import create_from_file, create_from_upload, read_study_file, write_study_zip
from studies.errors import InputError
from studies.rating.launch import launch_study
from tests.support.pictures import picture, write_pictures

pytestmark = pytest.mark.django_db

STUDY = """
title = "Pets"
seed = 3
[items]
images = "images"
[design]
subset_size = 2
[[vocabularies]]
name = "Pets"
concepts = [{ name = "Cat" }, { name = "Dog" }]
"""


@pytest.fixture
def study_file(tmp_path):
    write_pictures(tmp_path / "images", 8)

    def write(text=STUDY):
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


def table(tmp_path, *rows):
    with (tmp_path / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return tmp_path / "items.csv"


def plan_text(study):
    return "".join(plan_csv(study))


def recreated(study, tmp_path, owner):
    with (tmp_path / "again.zip").open("wb") as file:
        write_study_zip(study, file)
    again, imported = create_from_upload(path=tmp_path / "again.zip", owner=owner)
    assert imported.refused == []
    return again


def test_a_study_file_becomes_a_draft_and_keeps_the_originals(study_file):
    study, imported = create_from_file(path=study_file())
    assert (study.slug, study.stage, imported.added) == ("pets", "draft", 8)
    assert media.read(study.items.get(name="img003.png").original) == picture(3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("subset_size", "subsetsize", "design.subsetsize: unknown key. Did you mean subset_size"),
        ("title", "titel", "titel: unknown key. Did you mean title"),
        ("[design]", "[design]\nseed = 1", "design.seed: unknown key. It belongs at the top"),
        (
            'name = "Dog"',
            'name = "Dog", defintion = ""',
            r"vocabularies\[1\].concepts\[2\].defintion.*definition",
        ),
        ("subset_size = 2", "subset_size = 0", "design.subset_size: should be greater than or equal to 1"),
        ("subset_size = 2", "subset_size = true", "design.subset_size"),
        ("subset_size = 2", 'labels = "two"', 'design.labels: write "any", "one"'),
        ("subset_size = 2", "raters = 5", 'design.raters: kind = "rotation" does not use'),
        ("subset_size = 2", "subset_size = 3", "need 9 items, and only 8 .* subset_size = 2, or add 1 more"),
        ('"Dog"', '"cat"', "More than one concept is called"),
        ("seed = 3", "seed = ", "not valid TOML.*line 3"),
        ('"images"', '"elsewhere"', "elsewhere does not exist"),
    ],
)
def test_a_bad_study_file_names_file_place_and_mend_and_leaves_nothing(study_file, old, new, message):
    with pytest.raises(InputError, match=f"study.toml.*{message}"):
        create_from_file(path=study_file(STUDY.replace(old, new)))
    assert not Study.objects.exists()


def test_a_study_file_saved_by_notepad_reads_the_same(study_file, tmp_path):
    (tmp_path / "notepad.toml").write_bytes(STUDY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_study_file(tmp_path / "notepad.toml") == read_study_file(study_file())


def test_a_taken_slug_is_refused(study_file):
    create_from_file(path=study_file('slug = "pets"' + STUDY))
    with pytest.raises(InputError, match="is taken"):
        create_from_file(path=study_file('slug = "pets"' + STUDY))


def test_an_uploaded_study_file_reads_nothing_on_the_server(study_file, tmp_path, owner):
    text = STUDY.replace('"images"', f'"{tmp_path / "images"}"')
    assert not create_from_upload(path=study_file(text), owner=owner)[0].items.exists()
    with zipfile.ZipFile(tmp_path / "study.zip", "w") as archive:
        archive.writestr("study.toml", text)
    with pytest.raises(InputError, match="outside the zip"):
        create_from_upload(path=tmp_path / "study.zip", owner=owner)


def test_duplicates_broken_files_and_non_images_are_named_and_the_rest_kept(make_study, tmp_path):
    folder = write_pictures(tmp_path / "mixed", 3)
    (folder / "twin.png").write_bytes(picture(1))
    (folder / "cut.png").write_bytes(picture(9)[:60])
    (folder / "text.jpg").write_text("no picture")
    (folder / "credits.csv").write_text("file,author")
    study = make_study(images=0, launch=False)
    imported = import_images(study=study, path=folder)
    assert sorted(line.split()[0] for line in imported.refused) == [
        "credits.csv",
        "cut.png",
        "text.jpg",
        "twin.png",
    ]
    assert import_images(study=study, path=folder).added == 0
    assert (study.items.count(), len(list(media.stored_names(study)))) == (3, 6)


def test_a_downloaded_or_copied_study_has_the_same_plan(make_study, tmp_path, owner):
    study = make_study(
        images=30,
        launch=False,
        seed=11,
        instructions='Say "yes".\r\n\\ Or not.',
        design={"kind": "overlap", "raters": 5, "second_pass": {"share": 0.2}},
        training={"items": 2, "kind": "feedback"},
        gold={"per_block": 1},
    )
    golds = [(f"img00{n}.png", ["A1|B2", "none"][n % 2], "=1+1") for n in range(6)]
    import_table(study=study, path=table(tmp_path, ("image", "gold", "note"), *golds))
    launch_study(study=study)
    for again in (recreated(study, tmp_path, owner), copy_study(study=study, title=study.title)):
        assert again.spec == study.spec
        assert plan_text(again) == plan_text(study)
        kept = again.items.filter(name__in=["img000.png", "img001.png"]).order_by("name")
        assert list(kept.values_list("gold", "metadata")) == [
            (["A1", "B2"], {"note": "=1+1"}),
            ([], {"note": "=1+1"}),
        ]


@pytest.fixture
def book(make_study, tmp_path):
    """Two paragraphs for each of three images, judged sentence by sentence. The table comes first."""
    study = make_study(images=0, launch=False, design={"kind": "everyone"}, items={"passage": "sentence"})
    rows = [(f"p{n}", f"IMG00{n // 2}", f"This is part {n} of it. It has two sentences.") for n in range(6)]
    import_table(study=study, path=table(tmp_path, ("id", "image", "text"), *rows))
    with pytest.raises(InputError, match="belongs with the image IMG000"):
        check_ready(study)
    import_images(study=study, path=write_pictures(tmp_path / "images", 3))
    return study


def shown(study):
    return [row["item"] for row in csv.DictReader(io.StringIO(plan_text(study))) if row["seat"] == "1"]


def test_the_passages_of_an_image_stay_together_and_in_order(book):
    names = shown(book)
    units = sorted(names[start : start + 4] for start in (0, 4, 8))
    assert units == [[f"p{n}.s1", f"p{n}.s2", f"p{n + 1}.s1", f"p{n + 1}.s2"] for n in (0, 2, 4)]
    second = book.items.get(name="p3.s2")
    assert (second.before, second.image_name) == ("This is part 3 of it. ", "img001.png")


def test_a_corrected_pairing_moves_the_sentences_and_survives_a_download(book, tmp_path, owner):
    pair_passage(study=book, passage=book.items.get(name="p0"), image=book.items.get(name="img002.png"))
    pair_passage(study=book, passage=book.items.get(name="p2"), image=None)
    set_gold(study=book, item=book.items.get(name="p3.s1"), concepts=["A1"])
    names = shown(book)
    assert "p2.s1" not in names
    assert names[names.index("p0.s2") + 1] == "p4.s1"
    for again in (recreated(book, tmp_path, owner), copy_study(study=book)):
        assert plan_text(again) == plan_text(book)
        assert again.items.get(name="p3.s1").gold == ["A1"]


def test_removing_an_image_keeps_the_file_while_a_passage_shows_it(book):
    remove_items(study=book, ids=[book.items.get(name="img000.png").pk])
    assert media.read(book.items.get(name="p0").original) == picture(0)
    remove_items(study=book)
    assert list(media.stored_names(book)) == []


def test_launch_freezes_items_concepts_and_plan(make_study, tmp_path):
    study = make_study(launch=False)
    stale = Study.objects.get(pk=study.pk)
    before = plan_text(study)
    launch_study(study=study)
    assert plan_text(study) == before
    first, second = (vocabulary.model_dump() for vocabulary in study.spec.vocabularies)
    for change in (
        {"seed": 1},
        {"vocabularies": [first]},
        {"vocabularies": [second, first]},
        {"design": {"auto_advance": True}},
    ):
        with pytest.raises(InputError, match="copy the study"):
            update_spec(study=stale, spec=study.spec.changed(**change))
    stale.stage = "draft"
    with pytest.raises(InputError, match="copy the study"):
        import_images(study=stale, path=write_pictures(tmp_path, 14))
    with pytest.raises(InputError, match="changed while"):
        launch_study(study=stale)
    assert (study.items.count(), study.seats.count()) == (12, 8)


def test_wording_is_corrected_after_launch_and_logged(make_study, owner):
    study = make_study(launch=False)
    set_gold(study=study, item=study.items.first(), concepts=["A1"])
    launch_study(study=study)
    vocabularies = study.spec.model_dump()["vocabularies"]
    vocabularies[0]["concepts"][0]["name"] = "Car"
    update_spec(study=study, spec=study.spec.changed(vocabularies=vocabularies), actor=owner)
    entry = study.log.first()
    assert (entry.actor, entry.detail) == (owner, "vocabularies.concepts.name: “A1” became “Car”")
    assert study.items.get(gold__isnull=False).gold == ["Car"]


def test_stages_follow_each_other_in_order(make_study):
    study = make_study()
    with pytest.raises(InputError, match="running cannot become archived"):
        set_stage(study=study, stage="archived")
    for stage in ("paused", "running", "closed", "archived"):
        set_stage(study=study, stage=stage)
    with pytest.raises(InputError):
        set_stage(study=study, stage="draft")
    assert Study.objects.get().stage == "archived"


def test_deleting_a_study_erases_its_files_and_not_those_of_a_copy(make_study):
    study = make_study()
    copy = copy_study(study=study)
    delete_study(study=study)
    assert list(media.stored_names(study)) == []
    assert media.read(copy.items.get(name="img004.png").original) == picture(4)
