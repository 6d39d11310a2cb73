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
    probes = [container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "readiness", "liveness")]
    assert probes == [{"path": f"/health/{to}", "port": port} for to in ("ready", "ready", "live")]
    known = {f"MCTN_{field.name.upper()}" for field in fields(Settings)}
    assert set(objects["ConfigMap"]["data"]) <= known


def test_a_rollout_keeps_its_capacity_and_waits_for_accepted_work(objects, pod):
    deployment, settings = objects["Deployment"]["spec"], objects["ConfigMap"]["data"]
    assert deployment["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    assert "replicas" not in deployment
    least = objects["HorizontalPodAutoscaler"]["spec"]["minReplicas"]
    assert least > objects["PodDisruptionBudget"]["spec"]["maxUnavailable"]
    drain, finish = int(settings["MCTN_DRAIN_SECONDS"]), int(settings["MCTN_SHUTDOWN_TIMEOUT"])
    assert 0 < drain < pod["spec"]["terminationGracePeriodSeconds"] - finish


def test_the_image_device_and_resources_agree(objects, pod, overlay):
    (container,) = pod["spec"]["containers"]
    device = objects["ConfigMap"]["data"]["MCTN_DEVICE"]
    assert device == {"cpu": "cpu", "gpu": "cuda"}[overlay]
    assert container["image"] == f"mctn:{device}"
    limits, requests = container["resources"]["limits"], container["resources"]["requests"]
    assert ("nvidia.com/gpu" in limits) == (overlay == "gpu")
    assert limits["memory"] == requests["memory"]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert pod["spec"]["securityContext"]["runAsNonRoot"]
