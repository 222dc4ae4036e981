"""Opens a release as its Python users would, and prints what they get as JSON.

Usage: load_release.py RELEASE
"""

import json
import re
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

release = Path(sys.argv[1])
manifest = json.loads((release / "artifact_manifest.json").read_text("utf-8"))

# The card's own example, pointed at this folder.
example = re.search(r"```python\n(.*?)```", (release / "README.md").read_text("utf-8"), re.S)[1]
scope = {}
exec(example.replace('"path/to/this/folder"', repr(str(release))), scope)
rows = scope["rows"]


def hold_to(schema, values):
    validator = Draft202012Validator(json.loads((release / schema).read_text("utf-8")))
    for value in values:
        validator.validate(value)


hold_to("schemas/manifest.schema.json", [manifest])
for file in manifest["files"]:
    text = (release / file["path"]).read_text("utf-8")
    if "config" in file:
        hold_to(file["schema"], rows)
    elif "schema" in file:
        hold_to(file["schema"], map(json.loads, text.splitlines() if "rows" in file else [text]))

summary = {
    "rows": rows.num_rows,
    "blankPredictions": list(rows["fm_log2FC"]).count(None),
    "lastGenes": list(rows["gene"])[-3:],
    "types": [rows.features[name].dtype for name in ("gene", "raw_q", "n_trt")],
}
json.dump(summary, sys.stdout)
