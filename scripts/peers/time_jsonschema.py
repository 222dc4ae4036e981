"""Prints the seconds that jsonschema takes to hold a release's substrate and panels to its schemas."""

import csv
import json
import sys
import time
from pathlib import Path

from jsonschema import Draft202012Validator

start = time.perf_counter()
release = Path(sys.argv[1])
schema = json.loads((release / "schemas/substrate-row.schema.json").read_text("utf-8"))
validator = Draft202012Validator(schema)
types = {
    name: float if "number" in column.get("type", "") else int if column.get("type") == "integer" else str
    for name, column in schema["properties"].items()
}
with open(next(release.glob("substrates/*.csv")), encoding="utf-8") as file:
    for row in csv.DictReader(file):
        validator.validate({name: types[name](cell) for name, cell in row.items()})
validator = Draft202012Validator(json.loads((release / "schemas/panel.schema.json").read_text("utf-8")))
with open(next(release.glob("panels/*.jsonl")), encoding="utf-8") as file:
    for line in file:
        validator.validate(json.loads(line))
print(time.perf_counter() - start)
