import type { Locator, Page } from "@playwright/test";

export class DialogBox {
  readonly root: Locator;
  readonly reason: Locator;
  readonly submit: Locator;

  constructor(page: Page) {
    this.root = page.getByRole("dialog");
    this.reason = this.root.getByLabel("Reason");
    this.submit = this.root.locator("button[type=submit]");
  }

  checkbox(name: string | RegExp): Locator {
    return this.root.getByRole("checkbox", { name });
  }

  async tickAll(): Promise<void> {
    await this.submit.waitFor();
    for (const box of await this.root.getByRole("checkbox").all()) await box.check();
  }

  async confirm(): Promise<void> {
    await this.submit.click();
    await this.root.waitFor({ state: "hidden" });
  }

  async dismiss(): Promise<void> {
    await this.root.getByRole("button", { name: "Go back" }).click();
    await this.root.waitFor({ state: "hidden" });
  }
}
