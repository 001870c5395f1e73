/** The widgets that only show something: text, images and bars. */

import type { ArtFile, Game } from "@hexshard/sdk";
import { useLayoutEffect, useRef } from "preact/hooks";
import { artImage } from "../items/icon.ts";
import { ItemIcon } from "../items/parts.tsx";
import type { Props } from "./panel.ts";

const pixels = (length: number | undefined) => (length === undefined ? undefined : `${length}px`);

/** One that fails to load leaves a gap. */
function Art({ file }: { file: ArtFile }) {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const image = artImage(file, () => image.remove());
    holder.current?.replaceChildren(image);
  }, [file.url]);
  return <span class="w-art" ref={holder} />;
}

/** Decoration beside a text: an image of the game's, an item's icon, or nothing. */
export function Icon({ game, image, item }: { game: Game; image?: string; item?: number }) {
  if (item === undefined && image === undefined) return null;
  const file = game.presentation.file(image);
  return (
    <span class="w-icon">
      {item === undefined ? file && <Art file={file} /> : <ItemIcon game={game} id={item} />}
    </span>
  );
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
        <Icon game={game} item={item} />
      </span>
    );
  }
  // The Show may come before the revision of the game that has the file.
  const file = game.presentation.file(image);
  if (!file) return null;
  const style = { "--image-width": pixels(width), "--image-height": pixels(height) };
  return (
    <span class="w-image" role={text ? "img" : undefined} aria-label={text} style={style}>
      <Art file={file} />
    </span>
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
