import { defineConfig } from "vitest/config";

// From its sources, three.js splits: the classes that only a game's client module uses come with that module's host.
const THREE_SOURCES = [{ find: /^three$/, replacement: "three/src/Three.js" }];

export default defineConfig(({ command }) => ({
  // Relative, so that the pages work under any path prefix.
  base: "./",
  build: {
    target: "es2022",
    // The server's content security policy allows files only.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // three.js alone is past the default.
    chunkSizeWarningLimit: 900,
    rolldownOptions: { input: { game: "index.html", console: "console/index.html" } },
  },
  resolve: { alias: command === "build" ? THREE_SOURCES : [] },
  worker: { format: "es" },
  // `npx vite` serves the pages from source, in front of a server on its default port.
  server: { proxy: { "/api": "http://127.0.0.1:7700", "/openapi.json": "http://127.0.0.1:7700" } },
  test: { include: ["{game,console}/**/*.test.ts"] },
}));
