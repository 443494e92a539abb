import type { Locator, Page } from "@playwright/test";
import { DialogBox } from "./dialog";

export class RunPage {
  readonly card: Locator;
  readonly state: Locator;
  readonly outages: Locator;
  readonly blockers: Locator;
  readonly lanes: Locator;
  readonly decisions: Locator;

  constructor(private readonly page: Page) {
    this.card = page.getByRole("region", { name: "Progress" });
    this.state = this.card.getByRole("heading");
    this.outages = page.getByRole("region", { name: "Outages" });
    this.blockers = this.rowsOf("Blockers");
    this.lanes = this.rowsOf("Timeline");
    this.decisions = this.rowsOf("Decisions");
  }

  figure(label: string): Locator {
    return this.card.locator(`dt:text-is("${label}") + dd`);
  }

  step(node: string): Locator {
    return this.rowsOf("Node steps").filter({ has: this.page.getByRole("link", { name: node, exact: true }) });
  }

  /** Presses a button such as "Pause", and confirms. */
  async act(name: string): Promise<void> {
    await this.page.getByRole("button", { name: `${name}…`, exact: true }).click();
    await new DialogBox(this.page).confirm();
  }

  async compare(): Promise<void> {
    await this.page.getByRole("radio", { name: "Predicted and actual" }).click();
  }

  private rowsOf(table: string): Locator {
    return this.page.getByRole("table", { name: table }).getByRole("rowgroup").getByRole("row");
  }
}
