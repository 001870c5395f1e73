/** Completes a game's colours, so that text can be read on them. Colours are `0xRRGGBB`. */

import type { Theme } from "@hexshard/sdk";

/** As the style sheets' own panel and text. */
const [DARK, LIGHT] = [0x101828, 0xf3f7fd];
/** What WCAG's level AA asks of ordinary text. */
const READABLE = 4.5;

/** WCAG's relative luminance. */
function luminance(colour: number): number {
  const [red, green, blue] = [16, 8, 0].map((shift) => {
    const share = ((colour >> shift) & 255) / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** WCAG's contrast ratio, from 1 to 21. */
export function contrast(one: number, other: number): number {
  const [a, b] = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(a, b) / Math.min(a, b);
}

export function isLight(colour: number): boolean {
  return contrast(colour, 0x000000) > contrast(colour, 0xffffff);
}

/** One of black and white is readable with any colour. The softer pair is used where it is too. */
function readableWith(colour: number): number {
  const [soft, pure] = isLight(colour) ? [DARK, 0x000000] : [LIGHT, 0xffffff];
  return contrast(colour, soft) >= READABLE ? soft : pure;
}

/** By the names of their CSS variables. Undefined leaves one to the style sheets. */
export function coloursOf({ accent, panel, text }: Pick<Theme, "accent" | "panel" | "text">) {
  const partnerOf = (colour: number | undefined) => (colour === undefined ? undefined : readableWith(colour));
  return {
    accent,
    "on-accent": partnerOf(accent),
    panel: panel ?? partnerOf(text),
    text: text ?? partnerOf(panel),
  };
}
