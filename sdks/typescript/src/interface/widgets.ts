/**
 * The interface that a game's scripts show, as the server sends it. Every text is plain text, and may be a player's
 * own. An `image` is a path for `Presentation.file`, an `item` is an item's id, and a colour is `#rrggbb`.
 */

import type { Vec3 } from "../world/space.js";

export type Anchor =
  "top_left" | "top" | "top_right" | "left" | "right" | "bottom_left" | "bottom" | "bottom_right" | "centre";

/** Modal. Of several, the newest is on top. */
export interface WindowWidget {
  readonly type: "window";
  readonly title?: string;
  readonly children: readonly Widget[];
  readonly closable: boolean;
  /** In CSS pixels. */
  readonly width?: number;
}

export interface HudWidget {
  readonly type: "hud";
  readonly anchor: Anchor;
  readonly children: readonly Widget[];
  /** Whether it has a backing. */
  readonly plate: boolean;
}

/** In the world, over a point or an entity. It holds only rows, columns, text, images and bars. */
export interface LabelWidget {
  readonly type: "label";
  readonly at?: Vec3;
  readonly entity?: number;
  /** How far off it is seen, in metres. */
  readonly range: number;
  readonly children: readonly Widget[];
}

export type RootWidget = WindowWidget | HudWidget | LabelWidget;

/** A row wraps. */
export interface BoxWidget {
  readonly type: "row" | "column";
  readonly children: readonly Widget[];
  readonly align?: "start" | "centre" | "end" | "spread";
}

export interface TextWidget {
  readonly type: "text";
  readonly text: string;
  readonly style?: "title" | "small" | "strong";
  readonly colour?: string;
}

/** A file, or an item's icon. */
export interface Pictured {
  readonly image?: string;
  readonly item?: number;
}

export interface ImageWidget extends Pictured {
  readonly type: "image";
  /** In CSS pixels. */
  readonly width?: number;
  readonly height?: number;
  /** For those who cannot see it. */
  readonly text?: string;
}

export interface BarWidget {
  readonly type: "bar";
  readonly value: number;
  readonly max: number;
  readonly text?: string;
  readonly colour?: string;
}

export interface ButtonWidget extends Pictured {
  readonly type: "button";
  readonly text: string;
  readonly action: string;
  readonly disabled?: boolean;
  readonly primary?: boolean;
}

/** Enter sends its `action`. An empty number field has no value in an answer. */
export interface FieldWidget {
  readonly type: "field";
  readonly name: string;
  readonly label?: string;
  readonly input: "text" | "number" | "integer";
  readonly value?: string | number;
  readonly placeholder?: string;
  readonly max_length: number;
  /** Whether it is emptied once an answer from its root has been accepted. */
  readonly clears?: boolean;
  readonly min?: number;
  readonly max?: number;
  readonly action?: string;
}

/** Each change sends its `action`. */
export interface CheckboxWidget {
  readonly type: "checkbox";
  readonly name: string;
  readonly label: string;
  readonly value: boolean;
  readonly action?: string;
}

export interface ChoiceOption {
  readonly value: string;
  readonly text: string;
}

/** A drop-down. Each pick sends its `action`. */
export interface ChoiceWidget {
  readonly type: "choice";
  readonly name: string;
  readonly label?: string;
  readonly options: readonly ChoiceOption[];
  readonly value?: string;
  readonly action?: string;
}

export interface ListOption extends ChoiceOption, Pictured {
  readonly detail?: string;
  readonly disabled?: boolean;
}

/** Rows, of which one is selected. Each pick sends its `action`. */
export interface ListWidget {
  readonly type: "list";
  readonly name: string;
  readonly label?: string;
  readonly options: readonly ListOption[];
  readonly value?: string;
  readonly action?: string;
}

/** The server is not told which tab is open. */
export interface TabsWidget {
  readonly type: "tabs";
  readonly tabs: readonly { readonly title: string; readonly children: readonly Widget[] }[];
}

/** A grid of slots. With a `name` and no `to`, one can be selected, and its value is the item's name. */
export interface ItemsWidget {
  readonly type: "items";
  /** Its number within its root, for `Session.moveItems`. */
  readonly grid: number;
  readonly label?: string;
  /** The entity whose `Session.contents` it shows. Without one it shows `items`. */
  readonly of?: number;
  /** The entity to which its items can be moved. */
  readonly to?: number;
  readonly items?: readonly { readonly item: number; readonly count: number }[];
  readonly name?: string;
  readonly action?: string;
}

export type Widget =
  | BoxWidget
  | TextWidget
  | ImageWidget
  | BarWidget
  | ButtonWidget
  | FieldWidget
  | CheckboxWidget
  | ChoiceWidget
  | ListWidget
  | TabsWidget
  | ItemsWidget;

/** A root that the player is being shown. */
export interface Shown {
  /** The script's name for it. */
  readonly id: string;
  /** Whether all in the zone are shown it. Such a root may have the same `id` as one of the player's own. */
  readonly shared: boolean;
  /** Unique among those shown, and the same while a root is replaced. */
  readonly key: string;
  readonly widget: RootWidget;
}

/** Of a root's inputs, by name. */
export type InputValues = Readonly<Record<string, string | number | boolean | undefined>>;
