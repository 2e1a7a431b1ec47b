import pytest

from service.audit.exporting import Reader
from service.log.erasure import erase
from service.problems import Problem
from service.storage.tables import metadata
from tests.support.exports import exported, verified

THEIRS = ("Zenobia", "Quixote", "marmoset", "pirouette")


@pytest.fixture
def forum(on_each_database):
    forum = on_each_database.start()
    author = {"id": "77", "name": "Zenobia"}
    forum.post("The marmoset waits. [roll]sheet Quixote hp=9[/roll] [roll=pirouette]1d20[/roll]", author=author)
    forum.send("edited", "n1", "The marmoset leaves.", author=author)
    forum.work()
    forum.post("[roll=somersault]1d6[/roll]", by="ben")
    return forum


def test_a_persons_text_goes_everywhere_and_the_log_stays_sound(forum):
    assert erase(forum.service.database, forum.forum.log, "77") == 3
    stored = repr([forum.rows(table) for table in metadata.sorted_tables]) + "".join(exported(forum, Reader.ADMIN))
    stored += "".join(path.read_text("latin-1") for path in forum.data.glob("rollwarden.sqlite3*"))
    assert [word for word in THEIRS if word.lower() in stored.lower()] == []
    assert "somersault" in stored
    assert forum.records()[-1]["entries"] == [1, 2, 3]
    assert verified(forum).checkpoint.size == 6


def test_the_game_goes_on_after_an_erasure(forum):
    erase(forum.service.database, forum.forum.log, "77")
    assert forum.roll("damage erased-c1 2", by="gm")["outcome"]["hp"] == 7
    forum.send("deleted", "n1")
    assert "Zenobia" not in forum.work()[0]["text"]
    assert verified(forum).checkpoint.size == 8


def test_an_erased_masters_secret_roll_can_still_be_revealed(harness):
    harness.start(masters=["1", "8"]).roll("secret 1d1+4", by="gm")
    erase(harness.service.database, harness.forum.log, "1")
    assert harness.roll("reveal 1", by="ben")["outcome"]["total"] == 5


def test_an_unknown_person_or_a_waiting_post_is_named(forum):
    with pytest.raises(Problem, match="no post by the user with the id 404"):
        erase(forum.service.database, forum.forum.log, "404")
    forum.send("created", "9", "/r 1d6", by="ben")
    with pytest.raises(Problem, match="still waits"):
        erase(forum.service.database, forum.forum.log, "8")
