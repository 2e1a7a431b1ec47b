"""The Flask application."""

from flask import Flask

from service.intake.receiving import Inbox
from service.running import Service
from webhooks.blueprint import make_blueprint


def make_app(service: Service) -> Flask:
    app = Flask(__name__)
    app.extensions["rollwarden"] = service
    adapters = {name: forum.adapter for name, forum in service.forums.items()}
    app.register_blueprint(make_blueprint(adapters, Inbox(service), service.config.limits.webhook_bytes))

    @app.get("/healthz")
    def healthz() -> dict[str, str]:
        return {"status": "ok"}

    return app
