// The SQL cases on node:sqlite. sql.test.js runs this with a Node that has it, and names a new file.

import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { runSqliteCases, sendEveryStatement } from "./sql-cases.js";

test("node:sqlite", (t) =>
  runSqliteCases(t, (options = {}) => new DatabaseSync(process.argv[2], options), {
    async "the app's settings make no difference"(site, t) {
      await sendEveryStatement(site, site.connect(t, { readBigInts: true, returnArrays: true }).db);
    },
  }));
