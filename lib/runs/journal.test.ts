import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import Database from "libsql";
import { afterEach, expect, test, vi } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import { cluster, nodes } from "@/test/builders";
import { copyOfJournal } from "./backup";
import { Journal } from "./journal";
import { openRehearsal } from "./rehearsal";
import { RunLog } from "./run-log";
import { Runs } from "./runs";

const closers: (() => void)[] = [];
afterEach(() => {
  vi.useRealTimers();
  for (const close of closers.splice(0).reverse()) close();
});

function newPath(): string {
  const folder = mkdtempSync(join(tmpdir(), "sluice-journal-"));
  closers.push(() => rmSync(folder, { recursive: true }));
  return join(folder, "data", "journal.db");
}

function open(path: string): Journal {
  const journal = new Journal(path);
  closers.push(() => journal.close());
  return journal;
}

function create(journal: Journal, id: string, reason = ""): RunLog {
  const batches = [[{ name: `node-${id}`, uid: "1" }]];
  const plan = { id, by: "operator", reason, options: optionsSchema.parse({}), batches, takesOver: [], accepted: [] };
  journal.write(() => RunLog.create(journal, plan, { cluster: "uid", context: "prod", server: "https://prod" }));
  return new RunLog(journal, id);
}

function edit(path: string, statement: string): void {
  const db = new Database(path);
  db.exec(statement);
  db.close();
}

test("only its owner can read the journal", () => {
  const path = newPath();
  create(open(path), "one");
  expect([join(path, ".."), path, `${path}-wal`].map((file) => statSync(file).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ]);
});

test("a newer journal is refused, untouched", () => {
  const path = join(newPath(), "../../newer.db");
  edit(path, "CREATE TABLE future (x); PRAGMA user_version = 99");
  const before = readFileSync(path);
  expect(() => open(path)).toThrow(/written by a newer Sluice \(format 99\)/);
  expect(readFileSync(path)).toEqual(before);
});

test("a file that is no journal is named, and left alone", () => {
  const path = join(newPath(), "../../notes.db");
  writeFileSync(path, "my notes\n".repeat(200));
  expect(() => open(path)).toThrow(path);
  expect(readFileSync(path, "utf8")).toBe("my notes\n".repeat(200));
});

test("two writers see each other's events, and number them without a gap", () => {
  const path = newPath();
  const first = create(open(path), "one");
  const second = new RunLog(open(path), "one");
  first.append(() => [{ type: "started" }]);
  second.append(({ state }) => [{ type: "paused", message: `It was ${state}.` }]);
  expect(first.refresh()).toMatchObject({ state: "paused", message: "It was running." });
  expect(first.journal.entries("one", 0).map(({ id }) => id)).toEqual([1, 2, 3]);
});

test("events that could not be stored have not happened", () => {
  const path = newPath();
  const log = create(open(path), "one");
  edit(
    path,
    "CREATE TRIGGER full BEFORE INSERT ON events WHEN NEW.id = 3 BEGIN SELECT RAISE(ABORT, 'disk is full'); END",
  );
  expect(() => log.append(() => [{ type: "started" }, { type: "paused", message: "" }])).toThrow("disk is full");
  expect([log.run.state, log.lastId, log.journal.entries("one", 0).length]).toEqual(["queued", 1, 1]);
});

test("a search is plain text", () => {
  const journal = open(newPath());
  create(journal, "one", "Patch 100% of them");
  create(journal, "two", "it's late");
  const find = (query: object) =>
    journal.find({ server: "https://prod", context: "prod", limit: 9, ...query }).map(({ id }) => id);
  expect([find({}), find({ search: "PATCH" }), find({ search: "%" }), find({ search: "'" })]).toEqual([
    ["two", "one"],
    ["one"],
    ["one"],
    ["two"],
  ]);
  expect([find({ node: "node-one" }), find({ node: "node" }), find({ server: "https://other" })]).toEqual([
    ["one"],
    [],
    [],
  ]);
});

test.each([
  [4, "queued"],
  [6, "paused"],
])("a run that is picked up after %i minutes away is %s", (minutes, state) => {
  const path = newPath();
  create(open(path), "one").append(() => [{ type: "started" }]);
  vi.useFakeTimers({ now: Date.now() + minutes * 60_000 });
  const runs = new Runs(path, { review: () => vi.fn(), onEntry() {}, onError() {} });
  closers.push(() => runs.close());
  runs.adopt(runs.record("one"), openRehearsal("prod", cluster(nodes("node-one"))), false);
  expect(runs.record("one")).toMatchObject({ state, attended: true });
});

test("a run that a live process has is not picked up", () => {
  const path = newPath();
  create(open(path), "one");
  const runs = new Runs(path, { review: () => vi.fn(), onEntry() {}, onError() {} });
  closers.push(() => runs.close());
  runs.adopt(runs.record("one"), openRehearsal("prod", cluster(nodes("node-one"))), true);
  expect(runs.active()).toEqual([]);
});

const quiet = { review: () => vi.fn(), onEntry() {}, onError() {} };
const everyRun = { server: "https://prod", context: "prod", limit: 9 };

test("a search takes words in any order, and a row's own title finds it", () => {
  const journal = open(newPath());
  create(journal, "one", "Patch the kernel");
  const found = (query: object) => journal.find({ ...everyRun, ...query }).length;
  expect(
    ["kernel, patch", "Drain node-one", "Roll node-one", "kernel disk"].map((search) => found({ search })),
  ).toEqual([1, 1, 0, 0]);
  expect(["operator", "oper", "patch the kernel"].map((by) => found({ by }))).toEqual([1, 0, 0]);
  journal.actFor("one", { name: "second", groups: [] });
  expect(["operator", "second"].map((by) => found({ by }))).toEqual([1, 1]);
});

test.each([
  ["is cut short", "UPDATE events SET body = substr(body, 1, 9) WHERE id = 2"],
  ["is not UTF-8", "UPDATE events SET body = CAST(x'ff00fe' AS TEXT) WHERE id = 2"],
  ["is other JSON", "UPDATE events SET body = 'null' WHERE id = 2"],
  ["is missing", "DELETE FROM events WHERE id = 2"],
  ["held the plan", "UPDATE events SET body = '{' WHERE id = 1"],
])("a run with an event that %s is damaged, and can only be cancelled", (_, harm) => {
  const path = newPath();
  const journal = open(path);
  create(journal, "one").append(() => [{ type: "started" }, { type: "paused", message: "" }]);
  edit(path, harm);
  const log = new RunLog(journal, "one");
  expect([log.damage, [...log.run.nodes.keys()]]).toEqual([expect.stringContaining("sluice cancel one"), ["node-one"]]);
  expect(() => log.append(() => [{ type: "resumed", by: "operator" }])).toThrow("damaged");
  log.append(() => [{ type: "ending", state: "cancelled", message: "Cancelled." }]);
  expect(log.run.ending?.state).toBe("cancelled");
  expect(create(journal, "two").damage).toBeUndefined();
});

test("a run whose last event is damaged has still ended", () => {
  const path = newPath();
  const journal = open(path);
  create(journal, "one").append(() => [{ type: "started" }, { type: "ended", state: "failed", message: "" }]);
  edit(path, "UPDATE events SET body = '' WHERE id = 3");
  expect(new RunLog(journal, "one")).toMatchObject({
    run: { state: "failed" },
    damage: expect.stringContaining("incomplete"),
  });
});

test("an empty file gets a warning, and a new journal does not", () => {
  const path = newPath();
  const warningsFor = (file: string) => {
    const onError = vi.fn();
    new Runs(file, { ...quiet, onError }).close();
    return onError.mock.calls.flat();
  };
  expect([warningsFor(path), warningsFor(path)]).toEqual([[], []]);
  writeFileSync(`${path}.empty`, "");
  expect(warningsFor(`${path}.empty`)).toEqual([expect.stringContaining("empty file")]);
});

test("the main file alone holds the history, once idle and once closed", () => {
  vi.useFakeTimers();
  const path = newPath();
  const runsInCopy = (name: string) => {
    copyFileSync(path, `${path}.${name}`);
    return open(`${path}.${name}`).find(everyRun).length;
  };
  const journal = new Journal(path);
  create(journal, "one");
  vi.advanceTimersByTime(2000);
  expect(runsInCopy("idle")).toBe(1);
  create(journal, "two");
  journal.close();
  expect(runsInCopy("closed")).toBe(2);
});

test("a backup holds what is still in the log, and its unfinished runs come back paused", async () => {
  const path = newPath();
  create(open(path), "one").append(() => [{ type: "started" }]);
  writeFileSync(`${path}.copy`, await buffer(await copyOfJournal(path)));
  const runs = new Runs(`${path}.copy`, quiet);
  closers.push(() => runs.close());
  runs.adopt(runs.record("one"), openRehearsal("prod", cluster(nodes("node-one"))), false);
  expect(runs.record("one").state).toBe("paused");
});

test("only runs that ended before a time are removed", () => {
  vi.useFakeTimers({ now: 1000 });
  const journal = open(newPath());
  const [early, late] = ["early", "late", "unfinished"].map((id) => create(journal, id));
  early!.append(() => [{ type: "ended", state: "succeeded", message: "" }]);
  vi.setSystemTime(3000);
  late!.append(() => [{ type: "ended", state: "succeeded", message: "" }]);
  expect(journal.removeEnded(2000)).toEqual(["early"]);
  expect([journal.find(everyRun).map(({ id }) => id), journal.entries("early", 0)]).toEqual([
    ["unfinished", "late"],
    [],
  ]);
});

test("a sign-out ends that login, refreshed or not, and no other", () => {
  const { signOuts } = open(newPath());
  const login = { name: "a", nonce: "n", issuedAt: 100, expiresAt: 200 };
  signOuts.add(login);
  const others = [
    {},
    { issuedAt: 150 },
    { nonce: undefined },
    { nonce: "m" },
    { name: "b" },
    { nonce: undefined, issuedAt: 150 },
  ];
  expect(others.map((other) => signOuts.has({ ...login, ...other }))).toEqual([true, true, true, false, false, false]);
});
