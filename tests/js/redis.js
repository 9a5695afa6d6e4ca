// A Redis server that a test starts for itself, on a unix socket.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import Redis from "ioredis";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const program = process.env.REDIS_SERVER ?? join(root, ".tools/redis/bin/redis-server");

/** Options for a test that needs the server. In CI it is never skipped. */
export const live = {
  skip: !existsSync(program) && !process.env.CI && "no Redis 8.8: run `make redis`",
};

/** A socket's file is there a moment before it accepts anyone. */
function isListening(address) {
  const probe = connect(address);
  return once(probe, "connect")
    .then(() => true)
    .catch(() => false)
    .finally(() => probe.destroy());
}

async function untilListening(address) {
  for (let tries = 0; !(await isListening(address)) && tries < 1000; tries++) await setTimeout(10);
}

export async function startRedis(t, ...extra) {
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  const path = join(folder, "redis.sock");
  const options = ["--port", "0", "--unixsocket", path, "--dir", folder, "--save", "", ...extra];
  const server = spawn(program, options, { stdio: "ignore" });
  const redis = new Redis({ path, lazyConnect: true });
  t.after(() => {
    redis.disconnect();
    server.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  await untilListening(path);
  await redis.connect();
  return { redis, path, folder, server };
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Three primaries on loopback. It gives the port of one. */
export async function startCluster(t) {
  const ports = await freePorts(6);
  const nodes = [];
  for (const index of [0, 1, 2]) {
    const options = `--cluster-enabled yes --bind 127.0.0.1 --port ${ports[index]} --cluster-port ${ports[index + 3]}`;
    const { redis } = await startRedis(t, ...options.split(" "));
    await redis.cluster("SET-CONFIG-EPOCH", index + 1);
    await redis.cluster("ADDSLOTSRANGE", index * 5462, Math.min(index * 5462 + 5461, 16383));
    for (const node of nodes)
      await node.cluster("MEET", "127.0.0.1", ports[index], ports[index + 3]);
    nodes.push(redis);
  }
  for (const node of nodes) {
    while (!(await node.cluster("INFO")).includes("cluster_state:ok")) await setTimeout(20);
  }
  return ports[0];
}

/** A primary with a replica, and a sentinel that knows both as `name`. It gives the primary's client. */
export async function startSentinel(t) {
  const name = "primary";
  const [primaryPort, replicaPort, port] = await freePorts(3);
  const onPort = (number) => ["--bind", "127.0.0.1", "--port", `${number}`];
  const { redis, folder } = await startRedis(
    t,
    ...onPort(primaryPort),
    ...["--repl-diskless-sync-delay", "0"],
  );
  await startRedis(t, ...onPort(replicaPort), "--replicaof", "127.0.0.1", `${primaryPort}`);
  while (!(await redis.info("replication")).includes("state=online")) await setTimeout(20);

  const settings = join(folder, "sentinel.conf");
  writeFileSync(settings, `sentinel monitor ${name} 127.0.0.1 ${primaryPort} 1\n`);
  const options = [settings, "--sentinel", ...onPort(port), "--dir", folder];
  const server = spawn(program, options, { stdio: "ignore" });
  t.after(() => server.kill("SIGKILL"));
  await untilListening({ host: "127.0.0.1", port });
  return { redis, name, port, primaryPort };
}
