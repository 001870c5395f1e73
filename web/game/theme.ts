/** Gives the page a game's name, icon, colours and font. What the game does not set is as the style sheets have it. */

import { type ArtFile, cssColour, type Game } from "@hexshard/sdk";
import { coloursOf, isLight } from "./theme-colours.ts";
import "./theme.css";

const root = document.documentElement;
const icon = document.querySelector<HTMLLinkElement>("link[rel=icon]");
const STOCK_FONT = getComputedStyle(root).getPropertyValue("--font") || "system-ui, sans-serif";

export const STOCK_ICON = icon?.href ?? "";

let font: { id: string; face: FontFace } | undefined;

export function applyTheme({ name, presentation: { theme } }: Game): void {
  document.title = name;
  const iconUrl = theme.logo?.url ?? STOCK_ICON;
  if (icon && icon.href !== iconUrl) icon.href = iconUrl;
  const colours = coloursOf(theme);
  for (const [variable, colour] of Object.entries(colours)) {
    setStyle(`--${variable}`, colour === undefined ? undefined : cssColour(colour));
  }
  root.classList.toggle("light", colours.panel !== undefined && isLight(colours.panel));
  useFont(theme.font);
}

function setStyle(property: string, value: string | undefined): void {
  if (value === undefined) root.style.removeProperty(property);
  else root.style.setProperty(property, value);
}

/** Text shows in the stock font until the file has come, and stays so if the browser cannot read it. */
function useFont(file: ArtFile | undefined): void {
  if (file?.id === font?.id) return;
  if (font) document.fonts.delete(font.face);
  font = file && { id: file.id, face: new FontFace("GameFont", `url("${file.url}")`, { display: "swap" }) };
  if (font) document.fonts.add(font.face);
  setStyle("--font", font && `GameFont, ${STOCK_FONT}`);
}
