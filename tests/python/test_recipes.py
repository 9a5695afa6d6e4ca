"""The FastAPI and Django examples on real servers, and docs/openapi.yaml against the routes."""

import datetime as dt
import json
import runpy
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import daybits as db
import httpx
import jsonschema_rs
import pytest
import yaml
from fastapi.testclient import TestClient
from servers import ROOT, free_ports, setting, wait_until

URL, OPENAPI = "/api/check-ins", ROOT / "docs/openapi.yaml"
# A zone where it is about noon, so that the day cannot turn during a test.
ZONE = f"Etc/GMT{time.gmtime().tm_hour - 12:+}"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIME_ZONE", ZONE)
    monkeypatch.delenv("REDIS_URL", raising=False)


@contextmanager
def serving(port, *arguments):
    def is_up():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, *arguments]) as server:
        try:
            wait_until(is_up, 120)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def query(file, sql):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(sql).fetchall()


def test_the_fastapi_example(client, monkeypatch):
    monkeypatch.setenv("REDIS_URL", f"unix://{setting(client, 'unixsocket')}")
    today = db.date_of(dt.datetime.now(dt.UTC), ZONE)
    signed = db.SignIns.from_dates(today - dt.timedelta(back) for back in range(2, 7))
    client.mset(signed.to_keys("sign:{uid}:{yyyyMM}", 1001))
    with TestClient(runpy.run_path(ROOT / "examples/fastapi_app.py")["app"]) as app:
        made_up = app.post(URL, json={"date": str(today - dt.timedelta(1))}).json()
        assert ([one["points"] for one in made_up["paid"]], made_up["unpaid"]) == ([15], [])
        [milestone] = app.post(URL, json={}).json()["unpaid"]
        assert app.post(URL, json={"claim": milestone["id"]}).json()["paid"] == [milestone]
        again = app.post(URL, json={})
        assert (again.status_code, again.json()["reason"]) == (409, "already_signed")
        status = app.get(URL)
        assert (status.json()["streak"]["length"], status.json()["unpaid"]) == (7, [])
        assert status.headers["cache-control"] == "no-store"
        assert query("wallet.db", "SELECT uid, sum(points) FROM credits") == [(1001, 165)]
        assert app.get(URL, params={"start": "2000-01-01"}).status_code == 400
        assert app.post(URL).status_code == 415
        client.shutdown(nosave=True)
        assert app.get(URL).status_code == 503


def test_schemathesis_agrees_and_an_endless_body_is_refused():
    [port] = free_ports(1)
    app = ["--app-dir", ROOT / "examples", "fastapi_app:app", "--log-level", "warning"]
    with serving(port, "-m", "uvicorn", *app, "--port", str(port)) as origin:
        with socket.create_connection(("127.0.0.1", port), timeout=30) as sender:
            head = "host: localhost\r\ncontent-type: application/json\r\ncontent-length: 999999999"
            sender.sendall(f"POST {URL} HTTP/1.1\r\n{head}\r\n\r\n{' ' * 2000}".encode())
            assert sender.recv(12) == b"HTTP/1.1 413"

        run = [Path(sys.executable).with_name("schemathesis"), "run", OPENAPI]
        options = ["--seed=1", "--max-examples=40", "--phases=examples,coverage,fuzzing"]
        # No schema can say that two dates are at most 400 days apart, or a body 1,024 bytes long.
        Path("schemathesis.toml").write_text(
            "[checks]\n"
            "positive_data_acceptance.expected-statuses = [200, 400, 409, 413]\n"
            "negative_data_rejection.expected-statuses = [400, 405, 413, 415]\n"
        )
        subprocess.run([*run, f"--url={origin}", *options], check=True)


def test_every_shared_case_fits_the_description():
    description = yaml.safe_load(OPENAPI.read_text())
    components = description["components"]
    for product in json.loads((ROOT / "tests/routes.json").read_text()):
        for exchange in product["exchanges"]:
            method, reply = exchange["request"]["method"].lower(), exchange["reply"]
            if reply["status"] == 405:
                assert method not in description["paths"][URL]
                continue
            response = description["paths"][URL][method]["responses"][str(reply["status"])]
            if "$ref" in response:
                response = components["responses"][response["$ref"].split("/")[-1]]
            schema = response["content"]["application/json"]["schema"] | {"components": components}
            validator = jsonschema_rs.Draft202012Validator(schema, validate_formats=True)
            body = json.loads(reply["body"])
            validator.validate(body)
            assert not validator.is_valid(body | {"new": 1})


def test_the_django_example(monkeypatch):
    example, [port] = ROOT / "examples/django_app.py", free_ports(1)
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", "secret")
    user = ["createsuperuser", "--noinput", "--username=ada", "--email=ada@example.com"]
    for command in [["migrate"], user]:
        subprocess.run([sys.executable, example, *command], check=True)

    def credits():
        return query("check-ins.db", "SELECT user_id, points FROM wallet_credit")

    def refuse(event):
        refusal = "BEGIN SELECT raise(ABORT, 'down'); END"
        query("check-ins.db", f"CREATE TRIGGER down BEFORE {event} {refusal}")

    with (
        serving(port, example, "runserver", "--noreload", f"127.0.0.1:{port}") as origin,
        httpx.Client(base_url=origin, timeout=60, trust_env=False) as browser,
    ):
        assert browser.post(URL, json={}).status_code == 401
        form = {"csrfmiddlewaretoken": browser.get("/login").cookies["csrftoken"]}
        browser.post("/login", data=form | {"username": "ada", "password": "secret"})
        assert browser.post(URL, data={"forged": "form"}).status_code == 415
        assert browser.post(URL, json={"long": "x" * 2000}).status_code == 413
        assert browser.get(URL, params={"start": "2000-01-01"}).status_code == 400

        refuse("INSERT ON wallet_credit")
        outcome = browser.post(URL, json={}).json()
        assert (outcome["accepted"], len(outcome["unpaid"]), credits()) == (True, 1, [])
        query("check-ins.db", "DROP TRIGGER down")
        with ThreadPoolExecutor(6) as tabs:
            replies = list(tabs.map(lambda _: browser.post(URL, json={}), range(6)))
        assert [reply.status_code for reply in replies] == [409] * 6
        assert sorted(len(reply.json()["paid"]) for reply in replies) == [0, 0, 0, 0, 0, 1]
        assert (credits(), browser.get(URL).json()["unpaid"]) == ([(1, 5)], [])
