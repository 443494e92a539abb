import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import type { ServedSluice } from "@/e2e/support/sluice";
import { DialogBox } from "./dialog";
import { NodesPage } from "./nodes";
import { PreviewPage } from "./preview";
import { RunPage } from "./run";

/** One browser tab on Sluice. */
export class Dashboard {
  readonly nodes: NodesPage;
  readonly preview: PreviewPage;
  readonly run: RunPage;
  readonly dialog: DialogBox;
  readonly header: Locator;
  readonly main: Locator;
  private origin = "";

  constructor(readonly page: Page) {
    this.nodes = new NodesPage(page);
    this.preview = new PreviewPage(page);
    this.run = new RunPage(page);
    this.dialog = new DialogBox(page);
    this.header = page.getByRole("banner");
    this.main = page.getByRole("main");
  }

  /** Follows the link that `serve` prints, to the nodes page. */
  async signIn(sluice: ServedSluice): Promise<void> {
    this.origin = sluice.url;
    await this.page.goto(sluice.loginUrl);
  }

  /** Opens a page with the token in place of a session. */
  async open(sluice: ServedSluice, path: string): Promise<void> {
    this.origin = sluice.url;
    await this.page.setExtraHTTPHeaders({ authorization: `Bearer ${sluice.token}` });
    await this.visit(path);
  }

  async visit(path: string): Promise<void> {
    await this.page.goto(this.origin + path);
  }

  button(name: string): Locator {
    return this.main.getByRole("button", { name, exact: true });
  }

  row(table: string, text: string): Locator {
    return this.page.getByRole("table", { name: table, exact: true }).getByRole("row").filter({ hasText: text });
  }

  async goTo(tab: "Nodes" | "Readiness" | "History"): Promise<void> {
    await this.header.getByRole("navigation").getByRole("link", { name: tab }).click();
    await expect(this.page.getByRole("heading", { level: 1 })).toHaveText(tab);
  }

  async copied(button: Locator): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await button.click();
    const read = (): Promise<string> => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(read).not.toBe("");
    return read();
  }

  /** The text of the file that a button saves. */
  async downloaded(button: Locator): Promise<string> {
    const download = this.page.waitForEvent("download");
    await button.click();
    return readFile(await (await download).path(), "utf8");
  }

  async openPlan(name: string, text: string): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.button("Open a plan").click();
    await (await chooser).setFiles({ name, mimeType: "application/json", buffer: Buffer.from(text) });
  }

  /** Presses Tab until the focus is on `target`. */
  async tabTo(target: Locator): Promise<void> {
    await expect(target).toBeEnabled();
    for (let presses = 0; presses < 60; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await this.page.keyboard.press("Tab");
    }
    throw new Error(`Tab does not reach ${target}`);
  }
}
