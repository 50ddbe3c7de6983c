import hashlib
import io
import json
import zipfile

import pytest
import yaml

from studies.analysis.labels import adjudicate
from studies.analysis.runs import analyse_now
from studies.reports.dataset.archive import CHUNK_BYTES, zip_chunks
from studies.reports.dataset.types import About
from studies.reports.downloads import study_download
from tests.support.answers import answer, exported, launched


def data_set(study, owner):
    chunks = study_download(study=study, name="dataset.zip", user=owner).chunks
    return zipfile.ZipFile(io.BytesIO(b"".join(chunks)))


@pytest.fixture
def passages(owner):
    concepts = [{"name": "A: 'b' 猫", "definition": "<b>x</b> | y"}, {"name": "_type"}]
    study = launched(
        owner,
        [f"00{number}" for number in range(6)],
        texts=[f'Passage "{number}"\nسيارة' for number in range(6)],
        title="---\nlicense: [x]",
        vocabularies=[{"name": "V", "concepts": concepts}],
        design={"kind": "everyone"},
    )
    answer(study, lambda rater, block, item, concept: (item + concept) % 2)
    analyse_now(study=study, learn=False)
    return study


def test_the_data_set_holds_what_the_exports_hold(analysis, owner):
    study = analysis.study
    decided = study.items.get(name=exported(study, "labels")[0]["item"])
    adjudicate(study=study, item_id=decided.pk, concept=0, value=True)
    archive = data_set(study, owner)
    rows = {row["item"]: row for row in map(json.loads, archive.read("metadata.jsonl").splitlines())}
    concepts = [concept.name for concept in study.spec.concepts]
    for label in exported(study, "labels"):
        row, place = rows[label["item"]], concepts.index(label["concept"])
        soft = row["soft_labels"][place]
        assert float(label["probability"]) == pytest.approx(
            soft if label["label"] == "1" else 1 - soft, abs=1e-5
        )
        assert row["labels"][place] == (int(label["label"]) if max(soft, 1 - soft) >= 0.9 else -1)
    assert (rows[decided.name]["labels"][0], rows[decided.name]["sources"][0]) == (1, "adjudicated")
    ratings = {
        (item, r["concept"], r["rater"], str(r["value"])) for item in rows for r in rows[item]["ratings"]
    }
    assert ratings == {tuple(row.values())[:4] for row in exported(study, "judgements")}
    assert {row["file_name"] for row in rows.values()} == {
        n for n in archive.namelist() if n.startswith("images/")
    }
    described = json.loads(archive.read("croissant.json"))
    assert (
        described["distribution"][0]["sha256"] == hashlib.sha256(archive.read("metadata.jsonl")).hexdigest()
    )
    assert "Simulated raters" in described["description"]
    assert b"Simulated raters" in archive.read("README.md")


def test_users_text_stays_text_in_the_data_card(passages, owner):
    _, front, body = data_set(passages, owner).read("README.md").decode().split("---\n", 2)
    assert yaml.safe_load(front)["pretty_name"] == "--- license: [x]"
    assert r"| \<b\>x\</b\> \| y |" in body


def test_the_zip_is_sent_while_it_is_made():
    about = About("s", "S", "en", 1, "2000-01-01", False, True, [], 0.9, "")
    read = []
    examples = (({"item": str(number)}, f"{number}.jpg") for number in range(1000))
    next(zip_chunks(about, examples, lambda name: read.append(name) or bytes(CHUNK_BYTES)))
    assert read == ["0.jpg"]


@pytest.fixture
def load(tmp_path, monkeypatch, owner):
    """Unpacks a study's data set, and reads it with both libraries."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets
    import mlcroissant

    def read(study):
        data_set(study, owner).extractall(tmp_path / "data")
        described = mlcroissant.Dataset(tmp_path / "data/croissant.json")  # raises unless it is valid
        records = {each.id: list(described.records(each.id)) for each in described.metadata.record_sets}
        return datasets.load_dataset(
            str(tmp_path / "data"), split="train", cache_dir=tmp_path / "cache"
        ), records

    return read


@pytest.mark.slow
def test_images_load_in_datasets_and_validate_as_croissant(analysis, load):
    loaded, records = load(analysis.study)
    assert len(loaded) == len(records["items"]) == len(records["images"]) == 12
    assert loaded[0]["image"].size == (64, 48)
    assert [row["items/labels"] for row in records["items"]] == list(loaded["labels"])
    assert len(loaded[0]["ratings"]) == 8


@pytest.mark.slow
def test_passages_load_in_datasets_and_validate_as_croissant(passages, load):
    loaded, records = load(passages)
    assert (loaded[0]["item"], loaded[0]["text"]) == ("000", 'Passage "0"\nسيارة')
    assert [row["concepts/name"] for row in records["concepts"]] == ["A: 'b' 猫", "_type"]
    assert len(records["items"]) == 6
