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
const expect = baseExpect.configure({ timeout: 90_000 });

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
  const ui = new Dashboard(page);
  const save = async (name: string): Promise<void> => {
    await page.mouse.move(0, 0);
    await sharp(await page.screenshot())
      .png({ palette: true, dither: 0 })
      .toFile(join(FOLDER, `${name}.png`));
  };

  await ui.signIn(sluice);
  await expect(ui.nodes.names).toHaveCount(12);
  await expect(ui.main).not.toContainText(/Check(ing|ed)/);
  await save("nodes");

  await ui.visit("/preview?nodes=general-a1,general-a2,general-b1,general-b2,general-c1&roll=true&surge=true");
  await expect(ui.preview.start).toBeEnabled();
  await save("roll");

  await ui.visit("/preview?nodes=general-b1");
  await expect(ui.preview.start).toBeEnabled();
  await save("preview");

  await ui.preview.startRun("Kernel patch");
  await expect(ui.run.outages).toContainText("9s");
  await save("progress");
} finally {
  await browser.close();
  await sluice.stop();
}
