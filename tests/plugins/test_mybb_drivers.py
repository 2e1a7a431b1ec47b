"""MyBB's glue on stand-ins for its database drivers, each of which reports a failure in its own way."""

import io
import subprocess
import zipfile

import pytest

from tests.support.bridge import SECRET
from webhooks.plugins.boards import MyBB

_DRIVER = """
$db = new class {
    public $type = '%s';
    function write_query($sql, $hideErrors) { return %s; }
    function error_string($result = null) { return %s; }
    function affected_rows() { return 1; }
};
$plugins = new class { function add_hook() {} };
function flash_message($text, $kind) { echo "$kind: $text"; }
function admin_redirect($address) { exit; }
define('IN_MYBB', 1);
require 'Upload/inc/plugins/rollwarden.php';
try { %s; } catch (RuntimeException $error) { echo $error->getMessage(); }
"""


@pytest.fixture
def run(php, tmp_path):
    board = MyBB({"kind": "mybb", "url": "http://127.0.0.1", "secret": SECRET})
    zipfile.ZipFile(io.BytesIO(board.plugin("http://127.0.0.1/hooks/main"))).extractall(tmp_path)

    def run(code, driver, result="null", error="''"):
        script = _DRIVER % (driver, result, error, code)
        return subprocess.run([php, "-r", script], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    return run


@pytest.mark.parametrize(("driver", "failure"), [("mysqli", "false"), ("pgsql_pdo", "null"), ("pgsql", "new stdClass")])
def test_a_failed_write_is_not_taken_for_done(run, driver, failure):
    write = "echo (new Rollwarden\\MyBB())->execute('INSERT')"
    assert run(write, driver, failure, "'the disk is full'") == "the disk is full"
    assert run(write, driver, "new stdClass") == "1"


def test_a_board_on_sqlite_is_told_why_nothing_is_installed(run):
    assert run("rollwarden_install()", "sqlite").startswith("error: Rollwarden was not installed: it needs a board on")
