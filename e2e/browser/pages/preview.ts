import { expect, type Locator, type Page } from "@playwright/test";
import { DialogBox } from "./dialog";

export class PreviewPage {
  readonly card: Locator;
  readonly verdict: Locator;
  readonly start: Locator;
  /** The shortest way to safe. */
  readonly way: Locator;
  readonly findings: Locator;
  /** The roll's nodes, in order. */
  readonly plan: Locator;

  constructor(private readonly page: Page) {
    this.card = page.getByRole("region", { name: "Verdict" });
    this.verdict = this.card.getByRole("heading");
    this.start = this.card.getByRole("button", { name: /^(Drain|Start roll)( anyway)?…$/ });
    this.way = page.getByRole("region", { name: "The shortest way to safe" });
    this.findings = page.getByRole("region", { name: "Findings" }).getByRole("article");
    this.plan = page.getByRole("table", { name: "Roll plan" }).locator("[role=cell]:nth-child(2)");
  }

  finding(text: string): Locator {
    return this.page.getByRole("article").filter({ hasText: text });
  }

  /** Waits until the page follows the cluster, and has any fixes. */
  async settled(): Promise<void> {
    await expect(this.card).toContainText("Live");
    await expect(this.page.locator("main [aria-busy=true]")).toHaveCount(0);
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
