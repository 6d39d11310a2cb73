import shutil
from dataclasses import fields

import pytest
import yaml

from mctn.server.settings import Settings


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def overlay(request):
    return request.param


@pytest.fixture(scope="module")
def objects(run, overlay):
    built = run("kubectl", "kustomize", f"deploy/kubernetes/overlays/{overlay}")
    return {each["kind"]: each for each in yaml.safe_load_all(built)}


@pytest.fixture
def pod(objects):
    return objects["Deployment"]["spec"]["template"]


def test_every_object_fits_its_schema(objects, package):
    package("kubernetes_validate")
    from kubernetes_validate import utils

    assert len(objects) == 5
    for each in objects.values():
        utils.validate(each, utils.latest_version(), strict=True)


def test_the_objects_point_at_each_other(objects, pod):
    labels, (container,) = pod["metadata"]["labels"], pod["spec"]["containers"]
    assert objects["Service"]["spec"]["selector"] == labels
    assert objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == labels
    scaled = objects["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]
    assert scaled["name"] == objects["Deployment"]["metadata"]["name"]
    port = objects["Service"]["spec"]["ports"][0]["targetPort"]
    assert container["ports"] == [{"name": port, "containerPort": Settings.port}]
    known = {f"MCTN_{field.name.upper()}" for field in fields(Settings)}
    assert set(objects["ConfigMap"]["data"]) <= known


def test_a_pod_is_not_killed_before_its_work_is_done(objects, pod):
    settings = objects["ConfigMap"]["data"]
    needed = int(settings["MCTN_DRAIN_SECONDS"]) + int(settings["MCTN_SHUTDOWN_TIMEOUT"])
    assert needed < pod["spec"]["terminationGracePeriodSeconds"]


def test_a_pod_needs_its_key_until_the_overlay_says_otherwise(root, run, overlay, pod, tmp_path):
    (key,) = pod["spec"]["containers"][0]["env"]
    assert not key["valueFrom"]["secretKeyRef"].get("optional")
    folder = shutil.copytree(root / "deploy/kubernetes", tmp_path / "copy") / "overlays" / overlay
    file = folder / "kustomization.yaml"
    file.write_text(file.read_text().replace("# components:", "components:"))
    assert "MCTN_API_KEY" not in run("kubectl", "kustomize", folder)
