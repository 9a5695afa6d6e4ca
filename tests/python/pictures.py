"""Redraws the manual's retention triangle: .venv/bin/python tests/python/pictures.py"""

import runpy

import daybits as db
from servers import ROOT

sample = runpy.run_path(str(ROOT / "examples/sample_data.py"))
activity = db.Activity.from_keys(
    sample["redis_values"](), sample["KEYS"], sample["START"], sample["TODAY"]
)
activity.retention(cohort="first_seen", period="week").plot().figure.savefig(
    ROOT / "docs/retention.png", dpi=110
)
