import gc
import socket
import threading
from pathlib import Path

import click

from rollwarden.logs import start_logging
from rollwarden.options import stored_data
from rollwarden.web_server import web_server
from rollwarden.wiring import stop_signal, web_app
from service.config.loading import load_config
from service.config.model import PRACTICE
from service.problems import Problem
from service.running import open_service
from service.web.crowding import THREADS
from workers.worker import start_worker

WEB_THREADS = THREADS


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, envvar="PORT", show_envvar=True, show_default=True)
@stored_data
def command(host: str, port: int, data: Path | None, config_file: Path | None) -> None:
    """Run web, worker and sweeper in one process. The first run creates keys and schema."""
    start_logging()
    listener = _bind(host, port)
    shown_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown_host}:{listener.getsockname()[1]}"
    service = open_service(load_config(data, config_file, address))
    stop = stop_signal()
    server = web_server(web_app(service), listener, service.config.limits.webhook_bytes)
    worker = start_worker(service)
    _spare_the_collector()
    threading.Thread(target=server.run, name="web", daemon=True).start()
    click.echo(f"Rollwarden is ready at {address}")
    for name, forum in service.forums.items():
        if name == PRACTICE:
            click.echo(f"  Try a roll in the practice thread: {address}/")
        elif forum.adapter.has_webhooks:
            click.echo(f"  {name} ({forum.config.kind}) sends its posts to {service.links.hook(name)}")
    stop.wait()
    # Requests under way are answered; a post that is stored but not yet played waits for the next start.
    server.accepting = False
    server.task_dispatcher.shutdown(cancel_pending=False)
    worker.stop()
    service.database.close()


def _spare_the_collector() -> None:
    """What is loaded by now stays for good, and a search of it for garbage would stop every thread."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(5_000)


def _bind(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Problem(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from error
