import json
import shutil

import pytest

import mctn
from mctn.bundle import SHIPPED, Bundle


def edited(folder, change):
    bundle = shutil.copytree(SHIPPED / "fast", folder / "mine")
    manifest = json.loads((bundle / "manifest.json").read_text())
    change(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    return bundle


@pytest.mark.parametrize(
    "damage",
    [
        lambda manifest: manifest["calibration"].update(temperature=0),
        lambda manifest: manifest["calibration"].update(neutral_temperature=-1),
        lambda manifest: manifest["calibration"].update(threshold=float("nan")),
        lambda manifest: manifest.update(profile="unheard-of"),
        *(
            lambda manifest, name=name: manifest["checksums"].pop(name)
            for name in Bundle.open("fast").manifest.checksums
        ),
    ],
)
def test_a_damaged_manifest_is_refused(tmp_path, damage):
    with pytest.raises(mctn.BundleError, match="mine is damaged"):
        mctn.load(edited(tmp_path, damage))


def test_the_text_profile_is_part_of_the_version(tmp_path):
    bundle = edited(tmp_path, lambda manifest: manifest.update(profile="words-1"))
    assert Bundle.open(bundle).version != Bundle.open("fast").version
