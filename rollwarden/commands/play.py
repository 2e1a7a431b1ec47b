import json
from pathlib import Path
from textwrap import indent

import click

from service.scenario.files import read_scenarios
from service.scenario.playing import play


@click.command("play")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for every post.")
def command(file: Path, as_json: bool) -> None:
    """Play the scenarios in FILE offline. Exits 1 if a post does not give what it expects."""
    posts = failed = 0
    for scenario in read_scenarios(file):
        if not as_json:
            click.secho(f"== {scenario.title} ==\n", bold=True)
        for number, played in enumerate(play(scenario), 1):
            posts += 1
            failed += bool(played.failures)
            if as_json:
                place = {"game": scenario.title, "post": number, "by": played.post.by}
                click.echo(
                    json.dumps({**place, "results": played.results, "text": played.text, "failures": played.failures})
                )
            else:
                click.secho(f"{played.post.by}: {played.post.text}", fg="cyan")
                click.echo(indent(played.text or "(no reply)", "    ") + "\n")
            for failure in played.failures:
                click.secho(f"FAILED {scenario.title}, post {number}: {failure}", fg="red", err=True)
    click.echo(f"Posts played: {posts}. Not as expected: {failed}.", err=as_json)
    if failed:
        raise SystemExit(1)
