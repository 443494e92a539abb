import { expect, test } from "vitest";
import { createProgram } from "../program";
import { completionOf } from "./completion";

const completion = (line: string) => completionOf(createProgram(), line);

test.each([
  ["sluice dr", expect.arrayContaining(["drain", "roll"])],
  ["sluice --context drain ", expect.arrayContaining(["preview"])],
  ["sluice drain --pa", expect.arrayContaining(["--pace", "--server"])],
  ["sluice drain --pace ", ["careful", "fast"]],
  ["sluice drain --pace=f", ["careful", "fast"]],
  ["sluice drain --reason 'a b' --force a ", "nodes"],
  ["sluice list --node ", "nodes"],
  ["sluice maintenance ", expect.arrayContaining(["done"])],
  ["sluice maintenance done ", "runs"],
  ["sluice maintenance done 1 ", "nodes"],
  ["sluice show 1 ", []],
  ["sluice drain --kubeconfig ", []],
  ["sluice absent ", []],
])("%j goes on with %j", (line, words) => expect(completion(line).words).toEqual(words));

test("nodes are asked of the cluster that the line names", () => {
  expect(completion("sluice --context 'a b' drain --server=http://localhost:1 no")).toMatchObject({
    prefix: "no",
    flags: { context: "a b", server: "http://localhost:1" },
  });
});
