/** Asks a server whether it has WebTransport, and by which certificate it is known. */

export interface Offer {
  readonly url: string;
  /** SHA-256 digests, of which the certificate has one. */
  readonly hashes: readonly Uint8Array<ArrayBuffer>[];
}

interface Transports {
  webtransport: { url: string; certificate_hashes: string[] } | null;
}

/** `url` is that of the server's WebSocket. It rejects if the answer is unreadable. */
export async function fetchOffer(url: string, signal: AbortSignal): Promise<Offer | undefined> {
  if (!url.startsWith("ws") || url.includes("?")) return undefined;
  const response = await fetch(`http${url.slice(2)}/transports`, { credentials: "omit", signal });
  const { webtransport: offer } = (await response.json()) as Transports;
  return offer ? { url: offer.url, hashes: offer.certificate_hashes.map(digest) } : undefined;
}

function digest(dottedHex: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(dottedHex.split(":"), (byte) => parseInt(byte, 16));
}
