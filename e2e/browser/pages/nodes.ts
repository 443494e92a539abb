import { expect, type Locator, type Page } from "@playwright/test";

export class NodesPage {
  readonly table: Locator;
  /** The nodes that are drawn, in order. */
  readonly names: Locator;
  readonly tiles: Locator;
  readonly search: Locator;
  readonly selector: Locator;
  readonly selection: Locator;

  constructor(private readonly page: Page) {
    this.table = page.getByRole("table", { name: "Nodes" });
    this.names = this.table.locator("a[href^='/nodes/']");
    this.tiles = page.getByRole("region", { name: "Node map" }).getByRole("article");
    this.search = page.getByLabel("Search nodes");
    this.selector = page.getByLabel("Label selector");
    this.selection = page.getByRole("region", { name: "Selection" });
  }

  row(name: string): Locator {
    return this.table.getByRole("row").filter({ has: this.page.getByRole("link", { name, exact: true }) });
  }

  /** Waits for every verdict. The region is asked, since a page that is still loading does not say "Checking" either. */
  async judged(): Promise<void> {
    await expect(this.page.getByRole("region", { name: "Where do I start?" })).toHaveText(/^(?!.*Check(ing|ed))/);
  }

  async preview(name: string): Promise<void> {
    await this.table.getByRole("link", { name: `Preview draining ${name}`, exact: true }).click();
  }

  async select(...names: string[]): Promise<void> {
    for (const name of names) await this.page.getByRole("checkbox", { name: `Select ${name}`, exact: true }).check();
  }

  async filter(facet: string, value: string): Promise<void> {
    await this.page.getByRole("search").getByRole("button", { name: facet }).click();
    await this.page.getByRole("menuitemradio", { name: value }).click();
    // The menu hands the focus back a moment later, and would take it from whatever is typed into next.
    await this.page.getByRole("search").locator("[aria-haspopup]:focus").waitFor();
  }

  async sortBy(column: string): Promise<void> {
    await this.table.getByRole("button", { name: column, exact: true }).click();
  }

  async show(view: "Table" | "Map" | "By zone" | "By pool"): Promise<void> {
    await this.page.getByRole("radio", { name: view }).click();
  }
}
