"""Records tests/routes.json. tests/python/test_route_cases.py checks what each reply means.

PYTHONPATH=tests/python .venv/bin/python tests/record/route_bytes.py
"""

import json
from pathlib import Path

from route_cases import PRODUCTS, replay

products = []
for product, stories in PRODUCTS:
    requests = [request for request, _, _ in stories]
    exchanges = ",\n".join(
        json.dumps({"request": request, "reply": reply})
        for request, (reply, _) in zip(requests, replay(product, requests), strict=True)
    )
    products.append(f'{json.dumps(product)[:-1]}, "exchanges": [\n{exchanges}\n]}}')
Path(__file__).parents[1].joinpath("routes.json").write_text("[\n" + ",\n".join(products) + "\n]\n")
