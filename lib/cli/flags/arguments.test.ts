import { expect, test } from "vitest";
import { commandFor } from "@/lib/api/command";
import { OPTION_NAMES, OPTIONS, optionsSchema, readParameter } from "@/lib/api/options";
import { parse } from "@/lib/api/parse";
import { createProgram } from "../program";
import { normalized } from "./arguments";
import { optionsFrom } from "./drain";
import { scheduleFrom } from "./schedule";

/** What a command would be given. */
function parsed(...args: string[]) {
  const program = createProgram();
  const call = { command: "", words: [] as string[], flags: {} };
  for (const command of program.commands) {
    command.configureOutput({ outputError: () => {} });
    command.action(
      () => void Object.assign(call, { command: command.name(), words: command.args, flags: command.opts() }),
    );
  }
  program.parse(normalized(args, program), { from: "user" });
  return call;
}

const optionsOf = (line: string) => optionsFrom(parsed("drain", "a", ...line.split(" ")).flags);

test("without a command, it serves", () => {
  expect(parsed("--port", "0", "--read-only")).toMatchObject({ command: "serve", flags: { port: 0, readOnly: true } });
});

test("options may come before the command, even with a value that is a command's name", () => {
  expect(parsed("--context", "drain", "-o=json", "--force", "preview", "a", "-lzone=east")).toMatchObject({
    command: "preview",
    words: ["a"],
    flags: { context: "drain", output: "json", force: true, selector: "zone=east" },
  });
});

test("a switch never takes the next word, and a value is never read as a switch", () => {
  expect(parsed("drain", "--force", "true", "--dry-run", "server", "-y", "b", "--reason", "--surge")).toMatchObject({
    words: ["true", "server", "b"],
    flags: { force: true, dryRun: "client", yes: true, reason: "--surge" },
  });
});

test.each([
  ["--force=false --delete-emptydir-data=true", { force: false, deleteEmptyDirData: true }],
  [
    "--force=0 --force=false --disable-eviction=False --ignore-daemonsets=true",
    { force: false, disableEviction: false },
  ],
  ["--grace-period=-1 --timeout=0s", { gracePeriodSeconds: undefined, timeoutSeconds: undefined }],
  ["--grace-period -1 --timeout 0", { gracePeriodSeconds: undefined, timeoutSeconds: undefined }],
  ["--grace-period=0 --recovery-timeout=0", { gracePeriodSeconds: 0, recoveryTimeoutSeconds: 0 }],
  ["--timeout 1h2m3.5s --recovery-timeout 1500ms", { timeoutSeconds: 3723.5, recoveryTimeoutSeconds: 1.5 }],
  [
    "--skip-wait-for-delete-timeout=60 --pod-selector=",
    { skipWaitForDeleteTimeoutSeconds: 60, podSelector: undefined },
  ],
  ["--pace fast --surge --parallel 3", { pace: "fast", surge: true, parallel: 3 }],
])("%s", (line, options) => {
  expect(optionsOf(line)).toMatchObject(options);
});

test.each([
  "--force=yes",
  "--timeout=90",
  "--timeout=-5s",
  "--timeout=1d",
  "--grace-period=1.5",
  "--parallel=0",
  "--dry-run=all",
  "--selector=",
  "--exec=true",
  "--start-at=2030-01-31T22:00",
  "--start-at=2030-02-31T22:00Z",
])("%s is refused", (flag) => {
  expect(() => optionsOf(flag)).toThrow(/invalid|unknown option/);
});

test("a schedule has a start, a window or both", () => {
  const scheduleOf = (...args: string[]) => scheduleFrom(parsed("roll", "a", ...args).flags);
  expect(scheduleOf()).toBeUndefined();
  expect(scheduleOf("--start-at=2030-01-31T22:00+01:00")).toEqual({ startAt: "2030-01-31T21:00:00.000Z" });
  expect(scheduleOf("--window", "0 22 * * 1-5", "--window-length=4h", "--time-zone=Asia/Tokyo")).toEqual({
    window: { cron: "0 22 * * 1-5", durationSeconds: 14_400, timeZone: "Asia/Tokyo" },
  });
  expect(() => scheduleOf("--window", "0 22 * * *")).toThrow("--window-length");
});

test.each(["--timeout 5m --timeout 0", "--force --force=false", "--zone a --zone b", "--context a --context b"])(
  "%s is refused, since one of them would be dropped",
  (line) => expect(() => optionsOf(line)).toThrow(/is given twice/),
);

test("a repeatable flag adds up", () => {
  const { flags } = parsed(..."drain --accept a --accept b --gate x --gate y --scratch s --scratch t".split(" "));
  expect(flags).toMatchObject({ accept: ["a", "b"], gate: ["x", "y"], scratch: ["s", "t"] });
});

test.each([
  "drain a --token=hunter2",
  "--token hunter2 drain a",
  "drain a -phunter2",
  "drain a -p=hunter2",
  "preview a --notify-url=https://example.com/hunter2",
])("%s is refused without the value", (line) => {
  expect(() => parsed(...line.split(" "))).toThrow(/^error: unknown option '(--token|-p|--notify-url)'(?![^]*hunter)/);
});

test.each(OPTION_NAMES.filter((name) => name !== "roll"))("the copied command gives %s back", (name) => {
  for (const value of OPTIONS[name].samples.filter(Boolean)) {
    const roll = OPTIONS[name].commands.includes("roll");
    const options = optionsSchema.parse({ roll, [name]: value });
    const words = commandFor({ nodes: ["a"], options })
      .replaceAll("'", "")
      .split(" ")
      .slice(1);
    expect(optionsSchema.parse({ ...optionsFrom(parsed(...words).flags), roll })).toEqual(options);
    expect(readParameter(name, `${value}`)).toEqual({ value });
  }
});

test.each([
  ["pace", "slow", "slow"],
  ["parallel", "0", 0],
  ["parallel", "2x", "2x"],
  ["timeoutSeconds", "soon", "soon"],
  ["timeoutSeconds", "9000h", 9000 * 3600],
  ["soakSeconds", "-5", -5],
  ["gracePeriodSeconds", "1.5", 1.5],
  ["force", "yes", "yes"],
  ["expectKernelVersion", " ", " "],
] as const)("%s=%s gets one error as a flag, in a link and in JSON", (name, text, json) => {
  const { problem } = readParameter(name, text);
  expect(problem).toMatch(/^must be /);
  expect(() => parsed("roll", `${OPTIONS[name].flag}=${text}`)).toThrow(problem);
  expect(() => parse(optionsSchema, { [name]: json }, "It")).toThrow(problem);
});

test("a link takes a duration with its unit, or in seconds", () => {
  expect(["5m", "300"].map((text) => readParameter("timeoutSeconds", text).value)).toEqual([300, 300]);
});

test("a command's help has no option that it ignores", () => {
  const helpOf = (name: string) =>
    createProgram()
      .commands.find((each) => each.name() === name)!
      .helpInformation();
  expect(helpOf("check")).not.toMatch(/--force|--parallel|--node-timeout|--soak/);
  expect(helpOf("drain")).not.toMatch(/--soak|--roll/);
  expect(parsed("check", "--force", "--ignore-daemonsets").command).toBe("check");
});
