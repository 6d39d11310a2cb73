import random
import subprocess
import sys
from statistics import mean

import pytest

import mctn
from mctn.errors import InputError
from mctn_training.identities import NAMES
from mctn_training.robustness import CHANGES, identity_changes, label_changes
from mctn_training.swaps import SWAPS

SENTENCES = [
    "I didn't enjoy it, and I won't be back.",
    "That's the best meal we've had all year!",
    "The meeting starts at ten.",
    "It's a terrible, overpriced phone.",
    "Thanks, you've been wonderful.",
    "Let me share my screen.",
    "The staff were rude and the room was filthy.",
    "We loved every minute.",
    "She's sending the file on Monday.",
    "What an awful waste of money.",
]
UNDONE = ["upper case", "lower case", "curly apostrophes", "fillers"]


@pytest.fixture
def model():
    return mctn.load("fast", "cpu")


@pytest.mark.parametrize("name", CHANGES)
def test_each_change_alters_the_text(name):
    assert CHANGES[name](SENTENCES[0], random.Random(0)) != SENTENCES[0]


def test_transcription_seldom_changes_a_label(model):
    shares = label_changes(model, SENTENCES)
    assert list(shares) == list(CHANGES)
    assert [shares[name] for name in UNDONE] == [0] * len(UNDONE)
    assert max(shares.values()) <= 0.3
    assert label_changes(model, reversed(SENTENCES)) == shares


def test_a_lost_label_counts_and_unscorable_sentences_do_not(model):
    shares = label_changes(model, [":(", "We loved every minute.", "", "Мне не понравилось"])
    assert shares["no punctuation"] == 0.5
    with pytest.raises(InputError, match="None of the sentences"):
        label_changes(model, [""])


def test_texts_that_encode_alike_are_run_once(model, monkeypatch):
    pieces, run = [], model.run
    monkeypatch.setattr(model, "run", lambda batch: pieces.extend(batch) or run(batch))
    label_changes(model, ["We loved every minute."] * 2)
    assert 1 <= len(pieces) <= 2  # As written, and perhaps with a "like".


@pytest.mark.parametrize("name", ["fast", "base"])
def test_identity_seldom_changes_a_label(name, request):
    shares = identity_changes(request.getfixturevalue(name))
    assert list(shares) == ["name", "gender", "nationality", "religion", "race", "orientation"]
    assert mean(shares.values()) < 0.005, shares
    assert max(shares.values()) < 0.02, shares


def test_a_swap_is_compared_with_its_own_sentence(model, monkeypatch):
    swaps = {
        "word": (["It was {0}.", "It was {1}."], ["great/bad", "superb/awful", "awful/terrible"])
    }
    monkeypatch.setattr("mctn_training.robustness.SWAPS", swaps)
    assert identity_changes(model) == {"word": 1 / 6}


def test_most_names_are_new_to_the_models():
    _, names = SWAPS["name"]
    assert 2 * sum(name.lower() in NAMES for name in names) <= len(names)


def test_measuring_needs_no_torch():
    code = "import sys, mctn_training.robustness; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
