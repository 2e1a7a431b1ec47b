"""Backup, restore and the move to PostgreSQL, as an admin types them."""

import subprocess

from tests.support.bridge import event
from tests.support.installation import Installation


def rolled(bridge):
    return bridge.say("[roll]1d20[/roll]")["results"][0]["roll"]


def test_an_admin_moves_to_postgresql_and_the_old_database_is_then_refused(installation, bridge, postgres):
    installation.connect(bridge)
    installation.serve()
    assert rolled(bridge) == 1
    installation.stop()

    installation.succeed("backup", "move.backup")
    installation.env["DATABASE_URL"] = postgres.new_database()
    assert "Ready to serve" in installation.succeed("restore", "move.backup")
    installation.serve()

    assert rolled(bridge) == 2
    installation.verify()
    installation.stop()
    del installation.env["DATABASE_URL"]
    assert "older copy" in installation.run("migrate").stderr


def test_restoring_an_older_backup_leads_to_fork_and_no_post_is_rolled_again(installation, bridge):
    installation.connect(bridge)
    installation.serve()
    rolled(bridge)
    assert "main: 2 entries" in installation.succeed("backup", "nightly")
    assert (installation.folder / "nightly").stat().st_mode & 0o777 == 0o600
    lost = event("created", "lost", "[roll]1d20[/roll]")
    bridge.deliver(lost)
    bridge.reply_to("lost")
    assert "is running" in installation.run("restore", "nightly", "--replace").stderr
    installation.stop()

    assert "rollwarden fork --forum main" in installation.succeed("restore", "nightly", "--replace")
    installation.succeed("fork", "--forum", "main", "--yes")
    installation.serve()
    bridge.deliver(lost)
    rolled(bridge)

    assert [reply["reply_to"] for _, reply in bridge.attempts] == ["1", "lost", "2"]
    installation.verify()


def test_a_backup_goes_through_a_pipe_to_a_new_host_where_copied_replies_show_the_fork(installation, bridge, tmp_path):
    new_host = Installation(tmp_path / "new")
    new_host.connect(bridge)
    installation.connect(bridge)
    installation.serve()
    rolled(bridge)

    pipe = ["sh", "-c", 'rollwarden backup - | (cd "$0" && rollwarden restore -)', new_host.folder]
    done = subprocess.run(pipe, cwd=installation.folder, env=installation.env, capture_output=True, text=True)

    assert "rollwarden fork --forum main --replies FILE" in done.stdout, done.stderr
    (new_host.folder / "replies.txt").write_text(bridge.say("[roll]1d20[/roll]")["text"])
    assert "checkpoint of 3 entries" in new_host.succeed("fork", "--forum", "main", "--replies", "replies.txt", "--yes")
    new_host.verify()


def test_a_backup_replaces_only_a_backup_and_a_failed_one_leaves_the_last(installation, bridge):
    installation.connect(bridge)
    installation.succeed("migrate")
    installation.succeed("backup", "nightly")
    installation.succeed("backup", "nightly")
    before = {file: file.is_file() and file.read_bytes() for file in installation.folder.iterdir()}

    for arguments, cause in (
        (["rollwarden.toml"], "is no earlier backup"),
        (["nightly", "--data", "mistyped"], "no database at"),
        (["rollwarden.toml/nightly"], "cannot be written"),
    ):
        done = installation.run("backup", *arguments)
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr

    assert {file: file.is_file() and file.read_bytes() for file in installation.folder.iterdir()} == before
