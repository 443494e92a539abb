import type { Locator, Page } from "@playwright/test";
import { DialogBox } from "./dialog";

export class PreviewPage {
  readonly card: Locator;
  readonly verdict: Locator;
  readonly start: Locator;
  /** The roll's nodes, in order. */
  readonly plan: Locator;

  constructor(private readonly page: Page) {
    this.card = page.getByRole("region", { name: "Verdict" });
    this.verdict = this.card.getByRole("heading");
    this.start = this.card.getByRole("button", { name: /^(Drain|Start roll)( anyway)?…$/ });
    this.plan = page.getByRole("table", { name: "Roll plan" }).locator("[role=cell]:nth-child(2)");
  }

  finding(text: string): Locator {
    return this.page.getByRole("article").filter({ hasText: text });
  }

  /** Accepts every finding and starts the run. */
  async startRun(reason = ""): Promise<void> {
    const dialog = new DialogBox(this.page);
    await this.start.click();
    await dialog.reason.fill(reason);
    await dialog.tickAll();
    await dialog.confirm();
  }
}
