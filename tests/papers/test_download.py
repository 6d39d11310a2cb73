import csv
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mctn.cli import main
from mctn_training.download import SOURCES, TERMS

BODY = b"video_id,label\n"
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", len(BODY) + (self.path == "/short"))
        self.end_headers()
        self.wfile.write(BODY)


@pytest.fixture
def download(tmp_path, monkeypatch):
    """Runs the command on rows of path, route and hash. Gives its status and what it asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def run(rows, *corpora):
            server.asked = []
            lines = [f"{p},http://127.0.0.1:{server.server_port}{r},{h}" for p, r, h in rows]
            (tmp_path / "list.csv").write_text("\n".join(["path,url,sha256", *lines]))
            options = ["--data", str(tmp_path / "data"), "--sources", str(tmp_path / "list.csv")]
            return main(["download", *corpora, *options]), server.asked

        yield run
        server.shutdown()


def test_files_arrive_with_their_terms_and_only_once(download, tmp_path, capsys):
    rows = [("meld/a/b.csv", "/meld", SHA256), ("glove/glove.zip", "/glove", "")]
    assert download(rows, "meld") == (0, ["/meld"])
    assert "GPL-3.0" in capsys.readouterr().out
    assert (tmp_path / "data/meld/a/b.csv").read_bytes() == BODY
    assert download(rows) == (0, ["/glove"])
    assert download(rows) == (0, [])


def test_what_is_there_is_left_alone(download, tmp_path, capsys):
    folder = tmp_path / "data/glove"
    folder.mkdir(parents=True)
    for name in ("mine.csv", "glove.txt"):
        (folder / name).write_text("mine")
    assert download([("glove/mine.csv", "/", SHA256), ("glove/glove.zip", "/", "")]) == (0, [])
    assert (folder / "mine.csv").read_text() == "mine"
    assert "differs" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("route", "sha256", "message"),
    [("/", "0" * 64, "SHA-256"), ("/gone", "", "404"), ("/short", "", "closed early")],
)
def test_a_failure_leaves_nothing_and_spares_the_rest(
    download, tmp_path, capsys, route, sha256, message
):
    status, _ = download([("mosi/bad.csv", route, sha256), ("mosi/good.csv", "/", SHA256)])
    assert status == 1 and message in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "data/mosi").iterdir()] == ["good.csv"]


def test_a_mistake_fetches_nothing(download):
    assert download([("mosi/a.csv", "/", "")], "mossi") == (1, [])
    assert download([("../a.csv", "/", "")]) == (1, [])


def test_every_listed_file_has_terms_and_all_but_glove_a_hash():
    rows = list(csv.DictReader(SOURCES.read_text().splitlines()))
    assert {row["path"].split("/")[0] for row in rows} == set(TERMS)
    assert [row["path"] for row in rows if len(row["sha256"]) != 64] == [
        "glove/glove.840B.300d.zip"
    ]
