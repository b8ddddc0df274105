"""The page's routes."""

import mimetypes

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from replicast.errors import InputError
from replicast.render.report.layout import STYLES
from replicast.spelling import spelling
from replicast.web import forecasts, uploads
from replicast.web.forms import FORECAST, FORMS, templates
from replicast.web.guard import guard
from replicast.web.inputs import on_the_page, typed_in
from replicast.web.worker import UploadWorker

_MOST_INPUTS = 200


def create_app(worker: UploadWorker) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = uploads.MOST_REQUEST_BYTES
    app.config["MAX_FORM_PARTS"] = uploads.MOST_FILES + _MOST_INPUTS
    guard(app)
    app.wsgi_app = spelling(on_the_page)(app.wsgi_app)  # type: ignore[method-assign]
    # Windows's registry may call a script plain text, and a browser would then refuse to run it.
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(kind, suffix)
    app.register_blueprint(forecasts.routes)

    @app.get("/")
    def page() -> str:
        return templates.get_template("page.html").render(
            forms=[FORECAST, *FORMS.values()], uploads=uploads
        )

    @app.get("/result.css")
    def result_styles() -> Response:
        return send_file(STYLES)

    @app.post("/analyse/<verb>")
    def analyse(verb: str) -> Response:
        form = FORMS.get(verb) or abort(404)
        files = {name: request.files.getlist(name) for name in ("files", *form.files)}
        uploads.check_uploads(files["files"], form)
        lines = worker.analyse(verb, files, typed_in(request.form))
        # The first step saves the files, which Flask closes on return.
        next(lines)
        return Response(lines, mimetype="application/x-ndjson")

    @app.errorhandler(InputError)
    def refuse_files(error: InputError) -> tuple[dict[str, str], int]:
        return {"error": str(error), "input": "files"}, 422

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[dict[str, str | None], int]:
        is_large = isinstance(error, RequestEntityTooLarge)
        return {"error": uploads.TOO_MUCH if is_large else error.description}, error.code or 500

    return app
