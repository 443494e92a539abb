import type { LaunchOptions } from "@playwright/test";
import { findBrowser } from "@/sandbox/tools";

export const LAUNCH_OPTIONS: LaunchOptions = {
  executablePath: findBrowser(),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
};
