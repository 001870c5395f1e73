/** How the tests start the machine's own Firefox, which Playwright drives over WebDriver BiDi. */

import type { Browser, LaunchOptions } from "@playwright/test";
import { findProgram } from "./programs.ts";

/** The bits of a pointer that is fine and can hover. */
const MOUSE = 2 | 4;

export const firefoxOptions: LaunchOptions = {
  channel: "moz-firefox",
  executablePath: findProgram(["firefox-esr", "firefox"], "FIREFOX"),
  env: {
    ...process.env,
    // Firefox ends itself rather than connect to another machine.
    MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1",
    // WebGL by Mesa, in software where there is no GPU, and with no X server.
    MOZ_WEBGL_FORCE_EGL: "1",
    EGL_PLATFORM: "surfaceless",
  },
  // Playwright's own preferences turn off updates, telemetry and safe browsing.
  firefoxUserPrefs: {
    "network.dns.disabled": true,
    "network.captive-portal-service.enabled": false,
    "network.trr.mode": 5,
    "dom.push.connection.enabled": false,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "webgl.force-enabled": true,
    // Without a screen it would say that there is no mouse.
    "ui.primaryPointerCapabilities": MOUSE,
    "ui.allPointerCapabilities": MOUSE,
  },
};

/** For each screenshot Playwright adds the style `body {}`, which has this hash, and Firefox logs that the page forbids it. */
export const SCREENSHOT_NOISE = /blocked an inline style.*sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT/;

interface BidiSession {
  send(command: string, parameters: unknown): Promise<unknown>;
}

interface InProcessBrowser {
  _connection: { toImpl(browser: unknown): { _browserSession: BidiSession } };
}

/**
 * Playwright sets the colour scheme of every new context, by a command that Firefox ESR does not have yet, and no
 * option stops it. The pages do not read the scheme, so the command is left out.
 */
export function skipColourScheme(browser: Browser): void {
  const session = (browser as unknown as InProcessBrowser)._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (command, parameters) =>
    command === "emulation.setMediaFeaturesOverride" ? {} : send(command, parameters);
}
