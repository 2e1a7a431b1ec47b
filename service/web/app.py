"""The Flask application."""

from flask import Flask

from service.intake.receiving import Inbox
from service.running import Service
from service.web import health, metrics, proofs, receipts
from service.web.errors import handle_errors
from service.web.forms import check_form
from service.web.headers import add_headers
from service.web.templating import set_up_templates
from webhooks.blueprint import make_blueprint


def make_app(service: Service) -> Flask:
    app = Flask(__name__)
    app.extensions["rollwarden"] = service
    set_up_templates(app)
    app.before_request(check_form)
    app.after_request(add_headers)
    adapters = {name: forum.adapter for name, forum in service.forums.items()}
    app.register_blueprint(make_blueprint(adapters, Inbox(service), service.config.limits.webhook_bytes))
    app.register_blueprint(receipts.blueprint)
    app.register_blueprint(proofs.blueprint)
    app.register_blueprint(health.blueprint)
    app.register_blueprint(metrics.blueprint)
    handle_errors(app)
    return app
