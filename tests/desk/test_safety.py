"""Whom the desk answers, and what it lets onto a page."""

import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.desk.classroom import ESSAY
from tests.desk.session import Marker, desk_of, marking
from tests.support import new_course, refusal


@pytest.fixture(scope="module")
def address(graded, tmp_path_factory):
    with desk_of(shutil.copytree(graded, tmp_path_factory.mktemp("safety") / "course"), "pca") as address:
        yield address


def ask(address, path="/pca/", method="GET", token=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, f"{path}?{parts.query if token is None else token}", headers=named)
    reply = connection.getresponse()
    return reply.status, reply.read().decode()


def test_it_listens_on_loopback_alone(address):
    port = urlsplit(address).port
    sockets = (each for child in psutil.Process().children() for each in child.net_connections())
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN" and each.laddr.port == port] == [
        "127.0.0.1"
    ]


@pytest.mark.parametrize(
    "path", ["/", "/pca/", "/pca/students", "/static/desk.js", "/nowhere/at/all", "/pca/undo"]
)
def test_without_the_token_it_tells_nothing(address, path):
    for token in ("", "token=", "token=%C3%A9", urlsplit(address).query[:-1]):
        status, text = ask(address, path, "POST" if "undo" in path else "GET", token)
        assert status == 403 and "lacks the desk" in text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "iframe"},
    ],
    ids=str,
)
def test_other_hosts_names_and_other_sites_are_refused_even_with_the_token(address, headers):
    assert ask(address)[0] == ask(address, Host="localhost:9")[0] == 200
    for path, method in (("/pca/", "GET"), ("/pca/grade", "POST")):
        status, text = ask(address, path, method, **headers)
        assert status in (400, 403) and urlsplit(address).query not in text


def test_what_is_not_there_gets_a_plain_answer(address):
    paths = ("/other/", "/pca/parts/none", "/pca/students/amber", "/pca/files/..%2F..%2Fsecret.key/download")
    assert [ask(address, path)[0] for path in paths] == [404] * 4
    assert ask(address, f"/pca/parts/{ESSAY}/marks", "POST")[0] == 400


def test_a_students_markup_stays_text_and_only_their_raster_picture_is_shown(page, address):
    marker = Marker(page, address)
    for way in (
        ("cedar", ESSAY),
        ("cedar", ESSAY, "The whole notebook"),
        ("cedar",),
        ("cedar", "Look at its files"),
    ):
        marker.follow("Students", *way)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert "<script>alert(1)</script>" in marker.text and "SVG, which is not shown" in marker.text
        assert page.locator("main :is(script, svg, b, [onerror], [href^=javascript])").count() == 0
        assert set(page.locator("main img").evaluate_all("all => all.map(each => each.naturalWidth)")) == {
            200
        }


def test_every_screen_fits_a_phone_and_passes_axe(page, address):
    marker = Marker(page, address)
    ways = [
        ("Queue",),
        ("Queue", marking("total_variance")),
        ("Parts",),
        ("Parts", "k_needed"),
        ("Parts", "Make a correction to total_variance"),
        ("Students",),
        ("Students", "ember"),
        ("Students", "cedar", ESSAY),
        ("Students", "cedar", "Look at its files"),
    ]
    for width, theme in ((390, "dark"), (1366, "light")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        for way in ways:
            marker.follow(*way)
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") == width, way
            found = Axe().run(page).response["violations"]
            assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], way


def test_a_desk_that_cannot_open_says_why(address, root, tmp_path):
    assert "Give another --port" in refusal("review", "--port", urlsplit(address).port, cwd=root)
    assert "has not been released" in refusal("review", "pca-quiz", cwd=root)
    assert "Nothing has been released" in refusal("review", cwd=new_course(tmp_path / "new"))
