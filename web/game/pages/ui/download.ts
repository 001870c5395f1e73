/** Saves what the API sends. A plain link would not carry the login. */

const KEEP_MS = 60_000;

export function download(content: Blob, name: string): string {
  // Whatever it holds, the browser must not open it as a page of ours.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  return `Downloading ${name}.`;
}
