import { chromium, type Page } from "@playwright/test";
import { LAUNCH_OPTIONS } from "@/e2e/browser/launch";
import { Dashboard } from "@/e2e/browser/pages/dashboard";
import type { ServedSluice } from "@/e2e/support/sluice";
import type { OptionsInput } from "@/lib/api/options";
import type { RunView } from "@/lib/api/runs";
import { PODS_PER_NODE } from "./fleet";
import { amount, duration, type Row } from "./measure";
import { post, preview, withStall } from "./served";

const PODS = 3000;
const SCROLL_MS = 8000;
const PIXELS_PER_FRAME = 20;
/** Four waves, so that the drain outlasts the scrolling of both pages. */
const OPTIONS: OptionsInput = { parallel: 26 };

/** The time between frames, shortest first. */
async function framesWhileScrolling(page: Page): Promise<number[]> {
  const gaps = await page.evaluate(
    async ({ ms, pixels }) => {
      const times = [await new Promise<number>(requestAnimationFrame)];
      for (const end = performance.now() + ms; performance.now() < end;) {
        scrollBy(0, pixels);
        times.push(await new Promise<number>(requestAnimationFrame));
      }
      return times.slice(1).map((time, index) => time - (times[index] ?? time));
    },
    { ms: SCROLL_MS, pixels: PIXELS_PER_FRAME },
  );
  return gaps.sort((a, b) => a - b);
}

async function scrolling(sluice: ServedSluice, page: Page, work: string): Promise<Row> {
  const { result: gaps, stall } = await withStall(sluice, () => framesWhileScrolling(page));
  const [usual = NaN, longest = NaN] = [gaps[Math.floor(0.95 * gaps.length)], gaps.at(-1)];
  const rate = Math.round((1000 * gaps.length) / SCROLL_MS);
  return {
    work,
    sluice: `${rate} frames a second; 95% within ${Math.round(usual)} ms, the longest ${Math.round(longest)} ms; longest stall ${duration(stall)}`,
  };
}

async function rehearse(sluice: ServedSluice, nodes: string[]): Promise<string> {
  const accept = (await preview(sluice, nodes, OPTIONS, { fixes: false })).findings.map(({ id }) => id);
  return (await post<{ id: string }>(sluice, "/api/drains", { nodes, options: OPTIONS, accept })).id;
}

/** Both pages in a real browser, while a rehearsal drains nodes of the pool. */
export async function* pages(sluice: ServedSluice, size: number, pool: readonly string[]): AsyncGenerator<Row> {
  const nodes = pool.slice(0, Math.ceil(PODS / (PODS_PER_NODE - 1)));
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  try {
    const ui = new Dashboard(await browser.newPage({ viewport: { width: 1360, height: 900 } }));
    const id = await rehearse(sluice, nodes);
    await ui.open(sluice, `/drains/${id}`);
    await ui.run.lanes.first().waitFor();
    const pods = amount(nodes.length * (PODS_PER_NODE - 1));
    yield await scrolling(sluice, ui.page, `Scroll the progress page while it drains ${pods} pods there`);
    await ui.visit("/");
    await ui.nodes.names.first().waitFor();
    const row = await scrolling(sluice, ui.page, `Scroll the page of ${amount(size)} nodes meanwhile`);
    const { state } = (await (await sluice.fetch(`/api/drains/${id}`)).json()) as RunView;
    yield state === "running" ? row : { ...row, work: `${row.work} (the drain was ${state} by the end)` };
  } finally {
    await browser.close();
  }
}
