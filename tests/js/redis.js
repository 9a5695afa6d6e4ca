// A Redis server that a test starts for itself, on a unix socket.

import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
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

export async function startRedis(t) {
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  const path = join(folder, "redis.sock");
  const options = ["--port", "0", "--unixsocket", path, "--dir", folder, "--save", ""];
  const server = spawn(program, options, { stdio: "ignore" });
  const redis = new Redis({ path, lazyConnect: true });
  t.after(() => {
    redis.disconnect();
    server.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  for (let tries = 0; !existsSync(path) && tries < 1000; tries++) await setTimeout(10);
  await redis.connect();
  return { redis, path, folder };
}
