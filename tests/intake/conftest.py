import csv
import io
import json

import openpyxl
import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text, bytes or rows under a name. Rows take the format of its extension."""

    def save(content, name="ratings.csv"):
        path = tmp_path / name
        if isinstance(content, list) and name.endswith(".xlsx"):
            workbook = openpyxl.Workbook()
            for row in content:
                workbook.active.append(row)
            workbook.save(path)
            return path
        if isinstance(content, list) and name.endswith(".jsonl"):
            content = "".join(
                json.dumps(dict(zip(content[0], row, strict=True))) + "\n" for row in content[1:]
            )
        elif isinstance(content, list):
            buffer = io.StringIO()
            csv.writer(buffer, delimiter="\t" if name.endswith(".tsv") else ",").writerows(content)
            content = buffer.getvalue()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
