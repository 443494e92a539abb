/** Regenerates the pictures in docs/images from the built-in sample. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chromium, expect as baseExpect } from "@playwright/test";
import sharp from "sharp";
import { serveSluice } from "@/e2e/support/sluice";
import { ensureBuilt } from "@/scripts/parts.js";
import { LAUNCH_OPTIONS } from "./launch";
import { Dashboard } from "./pages/dashboard";

const FOLDER = join(import.meta.dirname, "../../docs/images");
const PATIENCE_MS = 90_000;
const expect = baseExpect.configure({ timeout: PATIENCE_MS });

await ensureBuilt();
mkdirSync(FOLDER, { recursive: true });
const sluice = await serveSluice();
const browser = await chromium.launch(LAUNCH_OPTIONS);
try {
  const page = await browser.newPage({
    viewport: { width: 1360, height: 900 },
    deviceScaleFactor: 2,
    reducedMotion: "reduce",
  });
  page.setDefaultTimeout(PATIENCE_MS);
  const ui = new Dashboard(page);
  const save = async (name: string): Promise<void> => {
    await page.mouse.move(0, 0);
    await sharp(await page.screenshot())
      .png({ palette: true, dither: 0 })
      .toFile(join(FOLDER, `${name}.png`));
  };

  await ui.signIn(sluice);
  await expect(ui.nodes.names).toHaveCount(12);
  await ui.nodes.judged();
  await save("nodes");

  await ui.visit(
    "/preview?nodes=general-a1,general-a2,general-b1,general-b2,general-c1,general-c2&roll=true&surge=true",
  );
  await expect(ui.preview.start).toBeEnabled();
  await expect(ui.main).not.toContainText("Trying fixes");
  await save("roll");

  await ui.visit("/preview?nodes=general-b1");
  await expect(ui.preview.start).toBeEnabled();
  await expect(ui.preview.way).toContainText("Then it is safe");
  await save("preview");

  await ui.visit("/preview?nodes=general-a1,general-b1&parallel=2");
  await ui.preview.startRun("Kernel patch");
  await ui.run.lanes.getByText("Ready", { exact: true }).first().waitFor();
  await save("progress");
} finally {
  await browser.close();
  await sluice.stop();
}
