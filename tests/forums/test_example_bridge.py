import subprocess
import sys
from pathlib import Path

import requests

from tests.support.forums import only
from tests.support.ports import free_port

BRIDGE = Path(__file__).parents[2] / "examples" / "bridge.py"


@only("generic")
def test_the_example_bridge_prints_the_reply_to_a_typed_post_and_takes_no_forged_one(board, connected, installation):
    port = free_port()
    reply_url = f"http://127.0.0.1:{port}/replies"
    connected.start(reply_url=reply_url)
    command = [sys.executable, BRIDGE, board.hook_url, str(port)]
    environment = installation.env | {"ROLLWARDEN_SECRET": board.secret, "PYTHONUTF8": "1"}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bridge:
        bridge.stdin.write(b"I leap. [roll=Jump]1d20+5 vs 15[/roll]\n")
        bridge.stdin.flush()
        (reply,) = connected.settle(1)
        forged = requests.post(reply_url, json={"text": "forged"}, timeout=20)
        printed = bridge.communicate()[0].decode()

    assert reply.state == "sent" and printed.count(reply.text) == 1
    assert forged.status_code == 401 and "forged" not in printed
