/** Faults between a page and control. */

import type { Page } from "@playwright/test";

/** The next such request is carried out, and the page never hears so. The browser logs `net::ERR_FAILED`. */
export async function loseReply(page: Page, url: string): Promise<void> {
  await page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });
}

/** Keeps the next such request from control until the returned function is called. */
export async function holdRequest(page: Page, url: string): Promise<() => void> {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(url, (route) => released.then(() => route.continue()), { times: 1 });
  return release;
}
