"""The dashboard and the alerts, on a real Prometheus that scrapes a real server."""

import json
import math
import re
import subprocess
from contextlib import suppress

import httpx
import pytest
import yaml
from serving import free_port, serving, wait_until


@pytest.fixture(scope="module")
def server(program):
    program("prometheus")
    with serving("--workers", 2, "--threads", 1, "--device", "cpu") as running:
        yield running


@pytest.fixture(scope="module")
def prometheus(root, program, server, tmp_path_factory):
    """A client of Prometheus, on the shipped configuration but for its target and pace."""
    folder, shipped = tmp_path_factory.mktemp("prometheus"), root / "deploy/prometheus"
    config = yaml.safe_load((shipped / "prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "1s"
    config["rule_files"] = [str(shipped / file) for file in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{server.port}"]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    command += [f"--web.listen-address={address}", "--log.level=warn"]
    with (
        subprocess.Popen(command, cwd=folder) as process,
        httpx.Client(base_url=f"http://{address}/api/v1", trust_env=False) as client,
    ):
        try:
            yield client
        finally:
            process.terminate()


def values(prometheus, query):
    """The numbers that a panel would draw. A NaN draws nothing."""
    answer = prometheus.get("/query", params={"query": query.replace("$__rate_interval", "1m")})
    series = answer.raise_for_status().json()["data"]["result"]
    return [value for each in series if math.isfinite(value := float(each["value"][1]))]


@pytest.fixture(scope="module")
def loaded(server, prometheus):
    """Sends only good requests, so that the panels of errors must show zero, not a blank."""

    def send_until_seen():
        for body in ({"text": "I loved it"}, {"texts": ["never again", "it is at ten"] * 30}):
            client.post("/predict", json=body).raise_for_status()
        with suppress(httpx.HTTPError):  # It is still starting.
            return values(prometheus, "changes(mctn_queue_duration_seconds_count[1m]) >= 3")

    with httpx.Client(base_url=server.url, trust_env=False) as client:
        wait_until(send_until_seen, timeout=90)


def test_every_panel_has_data(root, prometheus, loaded):
    panels = json.loads((root / "deploy/grafana/dashboards/mctn.json").read_text())["panels"]
    drawn = {
        (panel["title"], target["legendFormat"]): values(prometheus, target["expr"])
        for panel in panels
        for target in panel["targets"]
    }
    assert [name for name, numbers in drawn.items() if not numbers] == []
    assert drawn["Errors", "5xx"] == drawn["Errors", "429"] == drawn["Errors", "other 4xx"] == [0]
    assert 0 < drawn["Latency", "p50"][0] <= drawn["Latency", "p95"][0]
    assert sum(drawn["Label mix", "{{model}} {{label}}"]) == pytest.approx(1)


def test_the_alerts_read_series_that_the_server_has(root, prometheus, loaded):
    rules = (root / "deploy/prometheus/alerts.yml").read_text()
    selectors = set(re.findall(r"(?<![:\w])(?:mctn_\w+|process_\w+|up(?={))(?:{.*?})?", rules))
    absent = {selector for selector in selectors if not values(prometheus, selector)}
    assert absent == {'mctn_model_info{device="cuda"}'}


def test_the_configuration_is_valid(run):
    assert "SUCCESS" in run("promtool", "check", "config", "deploy/prometheus/prometheus.yml")


def test_each_alert_fires_when_it_should_and_not_before(root, run):
    assert "SUCCESS" in run("promtool", "test", "rules", "deploy/prometheus/alerts.test.yml")
    rules, tests = (
        (root / "deploy/prometheus" / name).read_text()
        for name in ("alerts.yml", "alerts.test.yml")
    )
    assert set(re.findall(r"- alert: (\w+)", rules)) == set(
        re.findall(r"- alertname: (\w+)", tests)
    )
