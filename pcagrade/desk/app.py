"""The web application, and whom it answers."""

import hmac
from typing import Any

from flask import Blueprint, Flask, Response, abort, g, jsonify, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from pcagrade.course.folder import Course
from pcagrade.desk import corrections, marking, queue, similar, students, typing_in
from pcagrade.desk.context import books, browser, page
from pcagrade.desk.state import Desk
from pcagrade.errors import GraderError, InputError
from pcagrade.workflow.marking.decisions import Conflict

LOOPBACK = "127.0.0.1"
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_MOST_BYTES = 260_000_000


def create_app(desk: Desk, token: str) -> Flask:
    app = Flask(__name__)
    app.extensions["desk"] = desk
    app.config.update(
        TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_MOST_BYTES, MAX_FORM_PARTS=20_000
    )
    _guard(app, desk, token)
    _explain_errors(app)
    assignment = Blueprint("of", __name__, url_prefix="/<name>")
    for screen in (queue, marking, corrections, students, similar, typing_in):
        assignment.register_blueprint(screen.screens)

    @assignment.url_value_preprocessor
    def take_name(endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.name = (values or {}).pop("name")

    @assignment.url_defaults
    def give_name(endpoint: str, values: dict[str, Any]) -> None:
        values.setdefault("name", g.get("name"))

    @app.get("/")
    def assignments() -> ResponseReturnValue:
        names = Course(desk.root).released_names()
        return (
            redirect(url_for("of.queue.show", name=names[0]))
            if len(names) == 1
            else page("course", names=names)
        )

    @app.get("/.pulse")
    def pulse() -> Response:
        desk.claim(browser(), request.args.get("answer", ""))
        return jsonify()

    app.register_blueprint(assignment)
    return app


def _guard(app: Flask, desk: Desk, token: str) -> None:
    """The token is in every address and in no cookie, which a browser would send to other local ports too."""

    @app.url_defaults
    def give_token(endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.before_request
    def admit() -> None:
        own = f"http://{request.host}"
        # A person may follow the address from a terminal in another page, but no other site may use the desk.
        is_followed = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        is_ours = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin") or is_followed
        if not is_ours or request.headers.get("Origin", own) != own:
            abort(403, "The desk answers its own pages only.")
        if not hmac.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "This address lacks the desk's token. Open the one that `pcagrade review` printed.")
        g.is_admitted = desk.lock.acquire()
        if "name" in g:
            if g.name not in Course(desk.root).released_names():
                abort(404)
            books()

    @app.teardown_request
    def leave(error: BaseException | None) -> None:
        if g.pop("is_admitted", False):
            desk.lock.release()

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.update(
            {
                "Cache-Control": "no-store",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            }
        )
        return response


def _explain_errors(app: Flask) -> None:
    def explain(error: Exception) -> ResponseReturnValue:
        message, status, extra = str(error), 400 if isinstance(error, InputError) else 500, {}
        if isinstance(error, HTTPException):
            message, status = error.description or error.name, error.code or 500
        elif isinstance(error, Conflict):
            status, extra = 409, {"seen": {books().handles[each]: now for each, now in error.seen.items()}}
        if request.method == "POST":
            return jsonify(error=message, **extra), status
        # Our pages hold the token.
        if "is_admitted" not in g:
            return make_response(message, status, {"Content-Type": "text/plain; charset=utf-8"})
        return page("error", message=message), status

    for kind in (HTTPException, InputError, GraderError, OSError):
        app.register_error_handler(kind, explain)
