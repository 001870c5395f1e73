/** Labels in the world. They are page text, so they stay sharp at any resolution. */

import { BODY, type LabelWidget, type Session, type Vec3 } from "@hexshard/sdk";
import { MathUtils } from "three";
import { byId, make } from "../dom.ts";
import { tagScale } from "../scene/tags.ts";
import type { ScreenPoint, View } from "../scene/view.ts";
import type { Panel } from "./panel.ts";
import { mountPanel } from "./widget.tsx";

/** The nearest are drawn. */
const MOST_LABELS = 48;
/** A label whose point is this far off the screen may still reach onto it. */
const MARGIN_PX = 160;
const CLEARANCE_M = 0.15;
/** The height of a name tag, over which an entity's label goes. */
const TAG_PX = 30;

interface Sighting {
  label: Label;
  point: ScreenPoint;
  /** From the player, as a share of the label's range. */
  share: number;
  liftPx: number;
}

export class Label {
  readonly panel: Panel;
  /** A point, over which the contents stand. */
  private readonly element = make("div", "game-label");
  private widget: LabelWidget | undefined;
  private drawn: LabelWidget | undefined;

  constructor(
    private readonly session: Session,
    private readonly onRemove: () => void,
  ) {
    const plate = make("div", "w-column");
    this.element.append(plate);
    this.panel = mountPanel(session, plate);
  }

  /** It is drawn when it is next in sight. */
  show(widget: LabelWidget): void {
    this.widget = widget;
  }

  remove(): void {
    this.hide();
    this.panel.clear();
    this.onRemove();
  }

  hide(): void {
    this.element.remove();
  }

  sight(view: View, eye: Vec3, now: number): Sighting | undefined {
    const place = this.place(now);
    if (!place || !this.widget) return undefined;
    const { at, liftPx } = place;
    const share = Math.hypot(at.x - eye.x, at.y - eye.y, at.z - eye.z) / this.widget.range;
    const point = share <= 1 ? view.project(at) : undefined;
    if (!point) return undefined;
    const overshoot = Math.max(-point.x, point.x - innerWidth, -point.y, point.y - innerHeight);
    return overshoot < MARGIN_PX ? { label: this, point, share, liftPx } : undefined;
  }

  /** `depth` counts the labels in front of it. */
  draw({ point, share, liftPx }: Sighting, depth: number): void {
    const { element, widget } = this;
    if (widget && widget !== this.drawn) this.panel.show(widget);
    this.drawn = widget;
    if (!element.isConnected) byId("labels").append(element);
    const scale = tagScale(point.distance);
    element.style.transform = `translate(${point.x}px, ${point.y - liftPx * scale}px) scale(${scale})`;
    element.style.opacity = String(1 - MathUtils.smoothstep(share, 0.85, 1));
    element.style.zIndex = String(MOST_LABELS - depth);
  }

  private place(now: number): { at: Vec3; liftPx: number } | undefined {
    const { at, entity: id } = this.widget ?? {};
    if (id === undefined) return at && { at, liftPx: 0 };
    const { entities, player } = this.session;
    const entity = entities.get(id);
    const feet = id === player.id ? this.session.renderPosition(now) : entity?.pose(now).position;
    if (!feet) return undefined;
    const height = (entity?.type?.size.y ?? BODY.height) + CLEARANCE_M;
    const tags = Number(entity?.isPlayer ?? false) + Number(entity?.label !== undefined);
    return { at: { x: feet.x, y: feet.y + height, z: feet.z }, liftPx: tags * TAG_PX };
  }
}

export class Labels {
  private readonly labels = new Set<Label>();
  private inSight = new Set<Label>();

  constructor(
    private readonly session: Session,
    private readonly view: View,
  ) {
    view.onFrame((now) => this.draw(now));
  }

  add(): Label {
    const label = new Label(this.session, () => this.labels.delete(label));
    this.labels.add(label);
    return label;
  }

  private draw(now: number): void {
    if (this.labels.size === 0) return;
    const eye = this.session.eye(now);
    const sightings = [...this.labels]
      .flatMap((label) => label.sight(this.view, eye, now) ?? [])
      .sort((a, b) => a.point.distance - b.point.distance)
      .slice(0, MOST_LABELS);
    const inSight = new Set(sightings.map(({ label }) => label));
    for (const label of this.inSight) if (!inSight.has(label)) label.hide();
    this.inSight = inSight;
    sightings.forEach((sighting, depth) => sighting.label.draw(sighting, depth));
  }
}
