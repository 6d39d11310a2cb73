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
def test_three_services_on_loopback_with_the_scorer_confined(services, overrides):
    found = services(*overrides)
    assert set(found) == {"mctn", "prometheus", "grafana"}
    assert {port["host_ip"] for each in found.values() for port in each["ports"]} == {"127.0.0.1"}
    assert found["mctn"]["read_only"] and found["mctn"]["tmpfs"]


def test_only_the_switch_asks_for_a_gpu(services):
    cpu, gpu = services()["mctn"], services(*GPU)["mctn"]
    assert (cpu["build"]["target"], cpu.get("deploy")) == ("cpu", None)
    assert (gpu["build"]["target"], gpu["environment"]["MCTN_DEVICE"]) == ("cuda", "cuda")
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert cpu["image"] != gpu["image"]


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


def test_grafana_has_no_admin_and_visitors_only_look(services):
    settings = services()["grafana"]["environment"]
    assert settings["GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION"] == "true"
    assert settings["GF_AUTH_ANONYMOUS_ORG_ROLE"] == "Viewer"
    assert not [name for name in settings if "PASSWORD" in name]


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
