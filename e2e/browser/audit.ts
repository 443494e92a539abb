import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const PHONE = { width: 390, height: 844 };

async function violations(axe: AxeBuilder): Promise<string[]> {
  const { violations } = await axe.setLegacyMode().analyze();
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

async function useTheme(page: Page, colorScheme: "light" | "dark"): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await expect(page.locator("html")).toContainClass(colorScheme);
}

/** The elements that reach past the side of the window, unless an ellipsis cuts them short. */
const overflowing = (page: Page): Promise<string[]> =>
  page.evaluate(() =>
    [...document.querySelectorAll("body *")]
      .filter((element) => element.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
      .filter((element) => !element.parentElement?.closest(".truncate, .sr-only"))
      .map((element) => element.outerHTML.slice(0, 200)),
  );

/** Checks the screen as it is: light on a desktop and dark on a phone with every rule of axe, and that it fits both. */
export async function audit(page: Page): Promise<void> {
  const desktop = page.viewportSize() ?? PHONE;
  for (const [theme, viewport] of [
    ["dark", PHONE],
    ["light", desktop],
  ] as const) {
    await page.setViewportSize(viewport);
    await useTheme(page, theme);
    await expect.poll(() => overflowing(page), { message: `fits ${viewport.width} px`, timeout: 10_000 }).toEqual([]);
    const axe = new AxeBuilder({ page }).options({
      rules: { "target-size": { enabled: true } },
      resultTypes: ["violations"],
    });
    expect.soft(await violations(axe), `axe, ${theme} theme at ${viewport.width} px`).toEqual([]);
  }
}
