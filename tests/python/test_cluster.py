"""A real cluster that reshards and fails over: a load gives the whole answer, or an error."""

import datetime as dt
import warnings

import daybits as db
import pytest
import redis
import valkey
from daybits import _connections
from redis.crc import key_slot
from servers import cluster_node, introduce, manuals_acl, redis_cluster, setting, wait_until

MONTHLY, DAILY, DAY, USERS = "sign:{uid}:{yyyyMM}", "dau:{yyyy-MM-dd}", dt.date(2026, 5, 1), 3000
KEYS = [f"sign:{uid}:202605".encode() for uid in range(USERS)] + [f"dau:{DAY}".encode()]


class Cluster:
    """Three primaries with a key for each user, a fourth node with no slot, and a client."""

    def __init__(self, port, nodes):
        self.port, self.nodes = port, nodes
        self.client = redis.RedisCluster("127.0.0.1", port)
        self.client.mset_nonatomic(dict.fromkeys(KEYS, b"\x80"))

    def slots_of(self, node):
        return sorted({key_slot(key) for key in node.keys()})  # noqa: SIM118

    def start_moving(self, slots, source, target):
        source_id, target_id = (
            node.execute_command("CLUSTER", "MYID") for node in (source, target)
        )
        for slot in slots:
            target.execute_command("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
            source.execute_command("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)

    def move_keys(self, slots, source, target):
        port = setting(target, "port")
        for slot in slots:
            keys = source.execute_command("CLUSTER", "GETKEYSINSLOT", slot, 100)
            source.execute_command("MIGRATE", "127.0.0.1", port, "", 0, 5000, "KEYS", *keys)

    def move(self, slots, source, target):
        self.start_moving(slots, source, target)
        self.move_keys(slots, source, target)
        target_id = target.execute_command("CLUSTER", "MYID")
        for node in dict.fromkeys([target, source, *self.nodes]):
            for slot in slots:
                node.execute_command("CLUSTER", "SETSLOT", slot, "NODE", target_id)

    def assert_whole(self, client=None):
        client = client or self.client
        with warnings.catch_warnings(action="error", category=db.DataWarning):
            assert db.Activity.from_redis(client, MONTHLY, DAY, DAY).count_any(DAY, DAY) == USERS
            assert db.Activity.from_redis(client, DAILY, DAY, DAY).count_any(DAY, DAY) == 1
            for uid in range(0, USERS, 300):
                assert DAY in db.SignIns.from_redis(client, MONTHLY, DAY, DAY, uid=uid)

    def after_the_first_nodes_scan(self, monkeypatch, act):
        """Calls `act` with a node that is yet to be scanned, and the one that has been."""
        scan, scanned = _connections.Node.scan, []

        def scan_then_act(node, glob):
            yield from scan(node, glob)
            scanned.append(node)
            if len(scanned) == 1:
                port = str(node.connection.port)
                [done] = [one for one in self.nodes if setting(one, "port") == port]
                act(next(one for one in self.nodes if one is not done), done)

        monkeypatch.setattr(_connections.Node, "scan", scan_then_act)


@pytest.fixture
def cluster(needs_redis):
    with redis_cluster() as (port, nodes), cluster_node() as spare:
        introduce([*nodes, spare])
        yield Cluster(port, [*nodes, spare])


def test_a_stale_slot_map(cluster):
    source, spare = cluster.nodes[0], cluster.nodes[3]
    other_library = valkey.ValkeyCluster("127.0.0.1", cluster.port)
    cluster.move(cluster.slots_of(source)[:500], source, spare)
    cluster.assert_whole()
    cluster.assert_whole(other_library)


def test_keys_in_mid_migration_to_a_node_with_no_slot(cluster):
    for source in cluster.nodes[:3]:
        slots = cluster.slots_of(source)
        cluster.start_moving(slots, source, cluster.nodes[3])
        cluster.move_keys(slots, source, cluster.nodes[3])
    cluster.assert_whole()
    cluster.assert_whole(valkey.ValkeyCluster("127.0.0.1", cluster.port))


@pytest.mark.parametrize("finishes", [True, False])
def test_slots_move_to_a_node_that_has_been_scanned(cluster, monkeypatch, finishes):
    def reshard(source, target):
        slots = cluster.slots_of(source)[:200]
        if finishes:
            cluster.move(slots, source, target)
        else:
            cluster.start_moving(slots, source, target)
            cluster.move_keys(slots, source, target)

    cluster.after_the_first_nodes_scan(monkeypatch, reshard)
    cluster.assert_whole()


def test_a_cluster_that_never_settles_is_an_error(cluster, monkeypatch):
    scan = _connections.Node.scan

    def move_then_scan(node, glob):
        cluster.move(cluster.slots_of(cluster.nodes[0])[:1], *cluster.nodes[:2])
        return scan(node, glob)

    monkeypatch.setattr(_connections.Node, "scan", move_then_scan)
    with pytest.raises(db.Error, match="kept moving slots"):
        db.Activity.from_redis(cluster.client, MONTHLY, DAY, DAY)


def test_a_check_in_fails_whole_while_its_slot_moves(cluster):
    keys, key = "streak:{{{uid}}}:{yyyyMM}", "streak:{7}:202605"
    check_ins = db.CheckIns(cluster.client, keys, milestones=[2])
    check_ins.check_in(7, DAY)
    port = str(cluster.client.get_node_from_key(key).port)
    [source] = [node for node in cluster.nodes if setting(node, "port") == port]
    moving = ([key_slot(key.encode())], source, cluster.nodes[3])

    cluster.start_moving(*moving)
    on_source = db.CheckIns(source, keys, milestones=[2])
    with pytest.raises(redis.exceptions.ResponseError, match="rehashing of slot"):
        on_source.check_in(7, DAY + dt.timedelta(1))
    cluster.move(*moving)
    outcome = check_ins.check_in(7, DAY + dt.timedelta(1))
    assert (outcome.accepted, len(outcome.unpaid)) == (True, 1)


def test_a_failover(cluster):
    primary, replica = cluster.nodes[0], cluster.nodes[3]
    replica.execute_command("CLUSTER", "REPLICATE", primary.execute_command("CLUSTER", "MYID"))
    wait_until(lambda: replica.info("replication")["master_link_status"] == "up")
    replica.execute_command("CLUSTER", "FAILOVER", "TAKEOVER")
    wait_until(lambda: primary.info("replication")["role"] == "slave")
    cluster.assert_whole()


def test_the_manuals_user_and_one_with_less(cluster):
    for node in cluster.nodes:
        node.execute_command(*manuals_acl())
    reader = redis.RedisCluster("127.0.0.1", cluster.port, username="analyst", password="secret")
    cluster.assert_whole(reader)
    for node in cluster.nodes:
        node.execute_command("ACL", "SETUSER", "analyst", "-cluster|nodes")
    with pytest.warns(db.DataWarning, match=r"\+cluster\|nodes"):
        assert db.Activity.from_redis(reader, MONTHLY, DAY, DAY).count_any(DAY, DAY) == USERS


@pytest.mark.parametrize("library", [redis.Redis, valkey.Valkey])
def test_a_plain_client_on_one_node(cluster, library):
    node = library("127.0.0.1", cluster.port)
    for keys, *range_ in [(MONTHLY, DAY, DAY), (DAILY,), (DAILY, DAY, DAY + dt.timedelta(30))]:
        with pytest.raises(db.Error, match="RedisCluster"):
            db.Activity.from_redis(node, keys, *range_)
