/** The picture of an item or a block: the game's icon, else the block's textures, else a swatch of its colour. */

import { type ArtFile, cssColour, type Game } from "@hexshard/sdk";
import { coloured, make } from "../dom.ts";
import { RETRY_WAITS_MS } from "../fetch-art.ts";
import { sortOf } from "../kinds.ts";
import { standing } from "../standing.ts";

/** Smaller images are pixel art, which stays sharp. */
const PIXEL_ART_PX = 48;
/** A cube's visible faces, with their places in `ItemLook.faces`. */
const FACES = { top: 2, left: 4, right: 0 };

/** It loads once it is shown, and after the land. `failed` is called if it cannot be had, after some seconds of trying. */
export function artImage({ url }: ArtFile, failed: () => void): HTMLImageElement {
  const image = Object.assign(make("img", ""), { loading: "lazy", alt: "", draggable: false });
  image.addEventListener("load", () => image.classList.toggle("pixels", image.naturalWidth <= PIXEL_ART_PX));
  const waits = [...RETRY_WAITS_MS];
  image.addEventListener("error", () => {
    const wait = waits.shift();
    if (wait === undefined) return failed();
    // With no source, the browser draws no sign of a broken image.
    image.removeAttribute("src");
    setTimeout(() => (image.src = url), wait);
  });
  void standing.then(() => (image.src = url));
  return image;
}

function frame(...children: HTMLElement[]): HTMLElement {
  return Object.assign(make("span", "item-icon", ...children), { ariaHidden: "true" });
}

/** A square whose side is the CSS variable `--icon`, by default 32 px. Screen readers skip it. */
export function itemIcon(game: Game, id: number): HTMLElement {
  const block = game.block(id);
  const type = block ?? game.item(id);
  const look = type && game.presentation.item(type.name);
  const shape = block?.shape ?? (type ? sortOf(type) : "parcel");
  const swatch = () => make("span", `icon ${shape}`);
  const icon = coloured(frame(), cssColour(type?.colour ?? 0x888888));
  const picture = (file: ArtFile) => artImage(file, () => icon.replaceChildren(swatch()));
  const texture = look?.faces?.[FACES.left] ?? look?.faces?.find(Boolean);
  if (look?.icon) {
    icon.append(picture(look.icon));
  } else if (texture && shape === "cube") {
    for (const [side, face] of Object.entries(FACES)) {
      const file = look?.faces?.[face];
      icon.append(make("span", `face ${side}`, ...(file ? [picture(file)] : [])));
    }
  } else if (texture) {
    icon.append(make("span", `icon ${shape} textured`, picture(texture)));
  } else {
    icon.append(swatch());
  }
  return icon;
}

export function emptyHandIcon(): HTMLElement {
  return frame(make("span", "icon hand"));
}
