import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/chromium.ts";
import { firefoxOptions } from "./tests/firefox.ts";

const viewport = { width: 640, height: 400 };

// The waits are long because a busy machine with no GPU draws a few frames a second.
export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  timeout: 240_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: { launchOptions, actionTimeout: 60_000 },
  projects: [
    { name: "game", testDir: "tests/game", use: { viewport } },
    // Playwright cannot touch a screen in this browser, so a test that does is not tagged.
    {
      name: "firefox",
      testDir: "tests/game",
      grep: /@main/,
      use: { viewport, browserName: "firefox", launchOptions: firefoxOptions },
    },
    { name: "console", testDir: "tests/console" },
  ],
});
