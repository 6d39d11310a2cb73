import json
import os
from dataclasses import fields
from pathlib import Path

import pytest
import yaml

from mctn.server.settings import Settings

GPU = ("-f", "docker-compose.gpu.yml")


@pytest.fixture(scope="module")
def services(run):
    def resolve(*overrides, **variables):
        files = ["--env-file", os.devnull, "-f", "docker-compose.yml", *overrides]
        config = run("docker-compose", *files, "config", "--format=json", env=variables)
        return json.loads(config)["services"]

    return resolve


def mounted(service, target):
    """The file in the repository that a container sees at `target`."""
    (path,) = (
        Path(volume["source"], Path(target).relative_to(volume["target"]))
        for volume in service["volumes"]
        if Path(target).is_relative_to(volume["target"])
    )
    return path


@pytest.mark.parametrize("overrides", [(), GPU])
def test_with_no_key_set_the_container_gets_none_and_not_a_blank_one(services, overrides):
    assert services(*overrides)["mctn"]["environment"].get("MCTN_API_KEY") is None


def test_every_setting_reaches_the_container(services):
    names = {field.name for field in fields(Settings)} - {"host", "port", "models"} | {"model"}
    variables = {f"MCTN_{name.upper()}": "7" for name in names}
    service = services(**variables, MCTN_PORT="8123")["mctn"]
    assert service["environment"] == variables
    assert (service["ports"][0]["published"], service["ports"][0]["target"]) == ("8123", 8000)


def test_a_stop_waits_for_accepted_work(root):
    service = yaml.safe_load((root / "docker-compose.yml").read_text())["services"]["mctn"]
    grace = int(service["stop_grace_period"].removesuffix("s"))
    assert grace > Settings.drain_seconds + Settings.shutdown_timeout


def test_the_dashboard_is_wired_through_to_the_service(services):
    found = services()
    grafana = found["grafana"]

    def provisioned(kind):
        (file,) = mounted(grafana, f"/etc/grafana/provisioning/{kind}").glob("*.yml")
        return yaml.safe_load(file.read_text())

    home = Path(grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert provisioned("dashboards")["providers"][0]["options"]["path"] == str(home.parent)
    (source,) = provisioned("datasources")["datasources"]
    panels = json.loads(mounted(grafana, home).read_text())["panels"]
    assert {panel["datasource"]["uid"] for panel in panels} == {source["uid"]}
    assert source["url"] == f"http://prometheus:{found['prometheus']['ports'][0]['target']}"

    file = found["prometheus"]["command"][0].removeprefix("--config.file=")
    config = yaml.safe_load(mounted(found["prometheus"], file).read_text())
    assert config["global"]["scrape_interval"] == source["jsonData"]["timeInterval"]
    targets = config["scrape_configs"][0]["static_configs"][0]["targets"]
    assert targets == [f"mctn:{found['mctn']['ports'][0]['target']}"]
