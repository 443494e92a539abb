import { expect, test } from "vitest";
import { previewLines } from "./preview";
import { render } from "../terminal/text";
import { budget, cluster, deployment, nodes } from "@/test/builders";
import { preview } from "@/test/previews";
import { shellLine } from "@/lib/api/command";
import { previewMarkdown } from "@/lib/api/markdown";
import type { Preview } from "@/lib/api/preview";
import { reportOf } from "@/lib/api/report";

const screen = (of: Preview, isWide = false) =>
  previewLines(of, "prod", (...words) => shellLine("sluice", ...words), isWide)
    .map((line) => render(line))
    .join("\n");

const small = { cpu: "1m", memory: "1Mi" };
const surge = { title: "Turn on surge", cost: "One more pod runs for a while.", options: { surge: true } };

function withSurge(risky: Preview): Preview {
  const fixes = [{ ...surge, verdict: "safe" as const, leaves: [] }];
  return {
    ...risky,
    findings: risky.findings.map((finding) => ({ ...finding, fixes })),
    wayToSafe: { summary: "", steps: [surge], options: surge.options, verdict: "safe", remaining: [], complete: true },
  };
}

test("a safe preview is its verdict, one line for the pods, and the command", () => {
  const apps = ["cart", "mail", "web"].map((app) => deployment(app, ["a", "b"], small));
  const safe = preview(cluster(nodes("a", "b", "c"), apps));
  expect(screen(safe)).toMatch(/^SAFE [^]*\n3 pods move without trouble\. -o wide has all\.\n\nNext: sluice drain a$/);
  expect(screen(safe)).not.toContain("default/cart-");
  expect(screen(safe, true)).toMatch(/^default\/cart-\S+ +a +moves/m);
});

test("every risk is shown however many there are, and their fix once", () => {
  const names = Array.from({ length: 30 }, (_, index) => `app${index}`);
  const risky = withSurge(
    preview(
      cluster(
        nodes("a", "b"),
        names.map((name) => deployment(name, ["a"], small)),
      ),
    ),
  );
  expect(risky.findings).toHaveLength(30);
  for (const text of [screen(risky), screen(risky, true), previewMarkdown(risky, "prod")]) {
    for (const { id } of risky.findings) expect(text).toContain(`(${id})`);
    expect(text.split(surge.cost)).toHaveLength(2);
  }
  expect(screen(risky)).toMatch(/\nNext: sluice drain a --surge$/);
});

test("no drain is suggested while it is blocked, and none that accepts a risk unasked", () => {
  const only = [nodes("a", "b"), deployment("web", ["a"])];
  expect(reportOf(preview(cluster(...only, budget("web", { minAvailable: 1 }))), "prod", "brief").next).toBeUndefined();
  expect(reportOf(preview(cluster(...only)), "prod", "brief").next?.words).toEqual(["drain", "a"]);
});

test("a loss has no estimated time, no dry run and no command", () => {
  const whatIf = { summary: "What if a failed?", changes: [], ignored: [], lose: true };
  const lost = { ...preview(cluster(nodes("a", "b"), deployment("web", ["a", "b"]))), whatIf };
  for (const text of [screen(lost), previewMarkdown(lost, "prod")]) {
    expect(text).toContain("Loss of a on prod");
    expect(text).not.toMatch(/Estimated time|dry run|API server|sluice drain/);
  }
});
