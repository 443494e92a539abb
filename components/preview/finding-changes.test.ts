import { expect, test } from "vitest";
import type { Finding } from "@/lib/api/preview";
import { track, untracked } from "./finding-changes";

const findings = (ids: string) => [...ids].map((id) => ({ id }) as Finding);
const after = (first: string, ...later: string[]) =>
  later
    .map(findings)
    .reduce(track, untracked(findings(first)))
    .map(({ finding, change = "" }) => finding.id + change);

test("findings keep their places, whatever order the server gives", () =>
  expect(after("ab", "cb")).toEqual(["aresolved", "b", "cnew"]));

test("one that comes back is new, and one that came and went leaves nothing", () =>
  expect(after("ab", "cb", "ba")).toEqual(["anew", "b"]));
