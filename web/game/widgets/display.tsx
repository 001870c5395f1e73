/** The widgets that only show something: text, images and bars. */

import type { Game } from "@hexshard/sdk";
import type { TargetedEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { itemIcon } from "../items/icon.ts";
import type { Props } from "./widget.tsx";

const pixels = (length: number | undefined) => (length === undefined ? undefined : `${length}px`);

/** A small image that is drawn large is taken for pixel art. */
function keepSharp({ currentTarget: image }: TargetedEvent<HTMLImageElement>): void {
  image.classList.toggle("w-sharp", image.naturalWidth <= 64);
}

/** Decoration beside a text: an image of the game's, an item's icon, or nothing. */
export function Icon({ game, image, item }: { game: Game; image?: string; item?: number }) {
  if (item !== undefined) return <ItemIcon game={game} item={item} />;
  const file = image === undefined ? undefined : game.presentation.file(image);
  return file ? <img class="w-icon" src={file.url} alt="" draggable={false} onLoad={keepSharp} /> : null;
}

function ItemIcon({ game, item }: { game: Game; item: number }) {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(itemIcon(game, item)), [game, item]);
  return <span class="w-icon" ref={holder} />;
}

export function Text({ widget: { text, style, colour } }: Props<"text">) {
  const Tag = style === "title" ? "h3" : "p";
  return (
    <Tag class="w-text" dir="auto" data-style={style} style={{ color: colour }}>
      {text}
    </Tag>
  );
}

export function Picture({ panel, widget: { image, item, width, height, text } }: Props<"image">) {
  const { game } = panel.session;
  if (item !== undefined) {
    const label = text ?? game.presentation.item(game.item(item)?.name ?? "").label;
    return (
      <span class="w-image" role="img" aria-label={label} style={{ "--icon": pixels(width ?? height) }}>
        <ItemIcon game={game} item={item} />
      </span>
    );
  }
  // The Show may come before the revision of the game that has the file.
  const file = image === undefined ? undefined : game.presentation.file(image);
  if (!file) return null;
  const style = { width: pixels(width), height: pixels(height) };
  return (
    <img class="w-image" src={file.url} alt={text ?? ""} style={style} draggable={false} onLoad={keepSharp} />
  );
}

export function Bar({ widget: { value, max, text, colour } }: Props<"bar">) {
  const shown = Math.max(Math.min(value, max), 0);
  return (
    <div
      class="w-bar"
      role="meter"
      aria-label={text ?? `${value} of ${max}`}
      aria-valuemin={0}
      aria-valuemax={max}
      aria-valuenow={shown}
    >
      {text && <span dir="auto">{text}</span>}
      <div class="w-track">
        <div style={{ background: colour, transform: `scaleX(${max > 0 ? shown / max : 0})` }} />
      </div>
    </div>
  );
}
