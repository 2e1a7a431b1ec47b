import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from service.storage.leases import LeaseLost
from service.storage.tables import leases


@pytest.fixture
def service(on_each_database):
    return on_each_database.start().service


def test_a_lease_has_one_holder_until_it_runs_out(service):
    with service.leases.holder() as first, service.leases.holder() as second:
        with service.database.write() as connection:
            assert first.take(connection, "a") == ["a"]
            assert second.take(connection, "a", "b") == ["b"]
            connection.execute(update(leases).where(leases.c.name == "a").values(until=0))
            assert second.take(connection, "a") == ["a"]
        assert second.lapses == {"a": 1, "b": 0}
        with pytest.raises(LeaseLost), service.database.write() as connection:
            first.release(connection)


def test_taking_renewing_and_releasing_at_once_never_deadlocks(service, on_each_database):
    names = [f"game:{number}" for number in range(8)]

    def work(seed):
        dice, won = random.Random(seed), 0
        for _ in range(40):
            with service.leases.holder() as holder:
                with service.database.write(durable=False) as connection:
                    won += len(holder.take(connection, *dice.sample(names, 5)))
                service.leases.renew()
                with service.database.write(durable=False) as connection:
                    holder.release(connection)
        return won

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(work, range(6))) > 0
    assert on_each_database.rows(leases) == []
