import { expect, test } from "vitest";
import { holdsToken, sessionCookie } from "./credentials";
import { checkHost, checkOrigin } from "./hosts";

const allowed = [new URL("http://sluice.example")];
const DAY = 24 * 3600 * 1000;

test.each(["localhost:3000", "LOCALHOST", "127.0.0.1:8080", "[::1]:3000", "sluice.example", "sluice.example:8443"])(
  "Sluice answers to %s",
  (host) => expect(() => checkHost({ host }, allowed, false)).not.toThrow(),
);

test.each([
  undefined,
  "",
  "other.example",
  "127.0.0.1.other.example",
  "other.example@localhost",
  "localhost/x",
  "192.0.2.7",
])("Sluice does not answer to %s", (host) =>
  expect(() => checkHost({ host }, allowed, false)).toThrow("--allowed-host"),
);

test("a probe may call by any address, but by no other name", () => {
  expect(() => checkHost({ host: "192.0.2.7:3000" }, [], true)).not.toThrow();
  expect(() => checkHost({ host: "[2001:db8::7]:3000" }, [], true)).not.toThrow();
  expect(() => checkHost({ host: "other.example" }, [], true)).toThrow();
});

test.each([
  ["http://localhost:3000", "localhost:3000", true],
  ["https://sluice.example", "sluice.example:443", true],
  ["https://sluice.example", "127.0.0.1:3000", true],
  ["http://localhost:3001", "localhost:3000", false],
  ["https://sluice.example:8443", "sluice.example", false],
  ["http://other.example", "localhost:3000", false],
  ["null", "localhost:3000", false],
  ["", "localhost:3000", false],
])("a page at %s may call %s: %s", (origin, host, may) => {
  const check = () => checkOrigin({ origin, host }, allowed);
  if (may) expect(check).not.toThrow();
  else expect(check).toThrow("another site");
});

test("a session holds for a week, on its own port and with its own token", () => {
  const host = "localhost:3000";
  const [cookie = ""] = sessionCookie({ host }, "token", 0).split(";");
  expect(holdsToken({ host, cookie }, "token", 6 * DAY)).toBe(true);
  expect(holdsToken({ host, cookie }, "token", 8 * DAY)).toBe(false);
  expect(holdsToken({ host, cookie: cookie.replace(/=\d+/, `=${9 * DAY}`) }, "token", 8 * DAY)).toBe(false);
  expect(holdsToken({ host, cookie }, "another", 0)).toBe(false);
  expect(holdsToken({ host: "localhost:3001", cookie }, "token", 0)).toBe(false);
  expect(holdsToken({ host, cookie, authorization: "Bearer wrong" }, "token", 0)).toBe(false);
});
