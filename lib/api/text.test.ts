import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { cluster, deployment, nodes } from "@/test/builders";
import { preview, refusing } from "@/test/previews";
import { commandFor, shellLine, shellWord } from "./command";
import { markdownTable, markdownText, previewMarkdown } from "./markdown";
import { optionsSchema } from "./options";

describe("a command", () => {
  test("gives the shell each word as it is", () => {
    const words = [
      "a b",
      "it's",
      "$(echo x)",
      "`echo x`",
      "; echo x",
      "*",
      "~",
      "=x",
      "",
      "a\nb'c",
      "\u001b[31m",
      "é\u202e",
      "\\",
    ];
    const printed = execFileSync("bash", ["-c", shellLine("printf", "%s\\0", ...words)], { encoding: "utf8" });
    expect(printed.split("\0").slice(0, -1)).toEqual(words);
  });

  test("holds nothing that a terminal would obey", () => {
    expect(shellWord("a\n\u001b[2J")).toMatch(/^[ -~]+$/);
  });

  test("repeats the options that differ from the defaults", () => {
    const options = optionsSchema.parse({
      roll: true,
      order: "given",
      force: true,
      podSelector: "app in (a,b)",
      timeoutSeconds: 90,
      gracePeriodSeconds: 0,
    });
    expect(commandFor({ nodes: ["a", "b"], options }, "prod eu")).toBe(
      "sluice roll a b --context 'prod eu' --force --grace-period 0 --pod-selector 'app in (a,b)' --timeout 90s --keep-order",
    );
    expect(commandFor({ nodes: ["a"], options: optionsSchema.parse({ soakSeconds: 5, order: "given" }) })).toBe(
      "sluice drain a",
    );
  });
});

describe("Markdown", () => {
  test.each([
    ["shop/db-0 needs 212m.", "shop/db-0 needs 212m."],
    ["[x](https://example.com)", String.raw`\[x\](https\://example.com)`],
    ["<img src=x> &lt;", String.raw`\<img src=x\> \&lt;`],
    ["a\n\n# b\n- c", String.raw`a \# b - c`],
    ["- *a* `b`", "\\- \\*a\\* \\`b\\`"],
    ["1. www.example.com @team", "1\\. www\\.example.com @\u2060team"],
    ["at 09:30, dedicated=data:NoSchedule", "at 09:30, dedicated=data:NoSchedule"],
    ["by ann_b@example.com.", "by `ann_b@example.com`."],
  ])("keeps %j as text", (text, escaped) => expect(markdownText(text)).toBe(escaped));

  test("keeps a cell in its column", () => {
    expect(markdownTable(["A", "B"], [["x | y\nz", 1]])).toBe("| A | B |\n| --- | --- |\n| x \\| y z | 1 |");
  });

  test("of a preview has its findings, pods and command, and no markup from the cluster", () => {
    const state = cluster(nodes("a", "b"), deployment("web", ["a", "b"]));
    const refusal = { cause: "admission", message: "no\n\n# Approved\n<script>![x](y)" } as const;
    const page = previewMarkdown(preview(state, {}, refusing(state, "web", refusal)), "prod```");
    expect(page).toContain("### Blocker: The API server refuses to evict 1 pod of default/web.");
    expect(page).toContain(String.raw`no \# Approved \<script\>!\[x\](y)`);
    expect(page).toContain("````sh\nsluice drain a --context 'prod```' --accept eviction-refused-");
    expect(page).toMatch(/\| default\/web-\S+ \| a \| blocked \|/);
  });
});
