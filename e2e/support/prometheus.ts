import { writeFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { tether } from "@/sandbox/tether";
import { findTool } from "@/sandbox/tools";
import { until } from "@/sandbox/until";
import { temporaryFolder } from "./sluice";

/** A real Prometheus on loopback that scrapes nothing, with a critical alert that fires from the start. */
export async function startPrometheus() {
  const folder = temporaryFolder();
  const address = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
  const url = `http://${address}`;
  const writeRule = (expr: string) => {
    const rules = [{ alert: "CheckoutDown", expr, labels: { severity: "critical" } }];
    writeFileSync(join(folder, "rules.yml"), JSON.stringify({ groups: [{ name: "shop", rules }] }));
  };
  writeRule("vector(1)");
  writeFileSync(
    join(folder, "prometheus.yml"),
    JSON.stringify({ global: { evaluation_interval: "200ms" }, rule_files: ["rules.yml"] }),
  );
  const process = tether(
    await findTool("prometheus"),
    [`--web.listen-address=${address}`, "--web.enable-lifecycle"],
    folder,
  );
  await until("the alert to fire", async () => {
    process.assertRunning();
    const reply = await fetch(`${url}/api/v1/query?query=ALERTS`).catch(() => undefined);
    return (await reply?.text())?.includes("CheckoutDown");
  });
  return {
    url,
    stop: process.stop,
    async resolveAlert() {
      writeRule("vector(1) > 1");
      await fetch(`${url}/-/reload`, { method: "POST" });
    },
  };
}
