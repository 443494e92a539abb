import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { cluster, nodes } from "@/test/builders";
import { byKey } from "./objects";
import { subset } from "./subsets";
import { Table } from "./table";

interface Row {
  key: string;
  names: string[];
}

const SEEDED = { seed: 1, numRuns: 200 };
const [KEYS, NAMES] = [
  ["a", "b", "c", "d"],
  ["x", "y", "z"],
];
const write = fc.record({
  key: fc.constantFrom(...KEYS),
  names: fc.option(fc.array(fc.constantFrom(...NAMES), { maxLength: 3 }), { freq: 3 }),
});
const writes = fc.array(write, { maxLength: 8 });

const standsUnderX = ({ names }: Row): boolean => names.includes("x");

/** A table beside a plain map that is given the same writes. */
class Mirror {
  constructor(
    readonly table = new Table<Row>((row) => row.names),
    private readonly rows = new Map<string, Row>(),
  ) {}

  fork(): Mirror {
    return new Mirror(this.table.fork(), new Map(this.rows));
  }

  write(one: { key: string; names: string[] | null }): void {
    this.set(one);
    this.check();
  }

  set({ key, names }: { key: string; names: string[] | null }): void {
    const row = names ? { key, names } : undefined;
    this.table.set(key, row);
    if (row) this.rows.set(key, row);
    else this.rows.delete(key);
  }

  check(): void {
    const rows = [...this.rows.values()].sort(byKey);
    expect([
      this.table.all().toSorted(byKey),
      KEYS.map((key) => this.table.get(key)),
      NAMES.map((name) => this.table.find(name).toSorted(byKey)),
      subset(this.table.find("y"), standsUnderX),
    ]).toEqual([
      rows,
      KEYS.map((key) => this.rows.get(key)),
      NAMES.map((name) => rows.filter(({ names }) => names.includes(name))),
      this.table.find("y").filter(standsUnderX),
    ]);
  }
}

test("forks of forks see their own writes, and their bases see none of them", () => {
  fc.assert(
    fc.property(fc.array(writes, { maxLength: 4 }), (layers) => {
      const mirrors = [new Mirror()];
      for (const layer of layers) {
        for (const one of layer) mirrors.at(-1)!.write(one);
        mirrors.push(mirrors.at(-1)!.fork());
      }
      for (const mirror of mirrors) mirror.check();
    }),
    SEEDED,
  );
});

test("a held fork, and a fork of it, stay as they are while the base changes", () => {
  fc.assert(
    fc.property(writes, writes, fc.array(fc.tuple(fc.boolean(), write)), (first, second, mixed) => {
      const base = new Mirror();
      for (const one of first) base.write(one);
      const held = base.fork();
      held.table.hold();
      for (const one of second) held.write(one);
      const working = held.fork();
      for (const [toBase, one] of mixed) {
        (toBase ? base : working).write(one);
        for (const mirror of [held, working]) mirror.check();
      }
    }),
    SEEDED,
  );
});

test("long lists follow writes in a base, its held fork and a fork of that, however seldom they are read", () => {
  const step = fc.tuple(fc.boolean(), fc.array(write, { maxLength: 150, size: "max" }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
      const base = new Mirror();
      for (let index = 0; index < 200; index++) base.set({ key: `row-${index}`, names: NAMES.slice(index % 2) });
      const held = base.fork();
      held.table.hold();
      const working = held.fork();
      for (const [toBase, some] of steps) {
        for (const one of some) (toBase ? base : working).set(one);
        for (const mirror of [base, held, working]) mirror.check();
      }
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test("a part of a long list follows a write without a pass over the list", () => {
  const table = new Table<Row>((row) => row.names);
  for (let index = 0; index < 100; index++) table.set(`${index}`, { key: `${index}`, names: ["x", "y"] });
  const tested = vi.fn(standsUnderX);
  subset(table.find("y"), tested);
  tested.mockClear();
  table.set("7", { key: "7", names: ["y"] });
  expect([subset(table.find("y"), tested).length, tested.mock.calls.length]).toEqual([99, 1]);
});

test("a list keeps only the parts that were asked for last", () => {
  const rows = Array.from({ length: 100 }, (_, index) => index);
  const all = () => true;
  const first = subset(rows, all);
  expect(subset(rows, all)).toBe(first);
  for (let other = 0; other < 8; other++) subset(rows, (row) => row > other);
  expect(subset(rows, all)).not.toBe(first);
});

test("a row that leaves and comes back is listed once", () => {
  const table = new Table<Row>((row) => row.names).fork();
  const row = { key: "a", names: ["x", "x"] };
  for (const version of [row, undefined, row]) table.set("a", version);
  expect(table.find("x")).toEqual([row]);
});

test("a list keeps its identity, in forks too, until its content changes", () => {
  const base = new Table<Row>((row) => row.names);
  base.set("a", { key: "a", names: ["x"] });
  const list = base.find("x");
  const fork = base.fork();
  fork.set("b", { key: "b", names: ["y"] });
  expect(fork.find("x")).toBe(list);
  fork.set("c", { key: "c", names: ["x"] });
  expect(fork.find("x")).not.toBe(list);
  expect(base.find("x")).toBe(list);
});

test("a frozen copy of the cluster does not see it change", async () => {
  const state = cluster(nodes("a", "b"));
  await state.frozen(async (copy) => {
    state.remove("Node", "a");
    expect(copy.all("Node")).toHaveLength(2);
  });
});
