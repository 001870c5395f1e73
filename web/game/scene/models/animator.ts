/** Chooses and times one entity's clips. */

import type { Activity, Stance } from "@hexshard/sdk";
import { MathUtils } from "three";
import type { Motion } from "./motion.ts";
import type { Mix, Playhead } from "./poses.ts";
import type { Clip, Rig } from "./shape.ts";

const FADE_S = 0.15;
const ACTION_FADE_S = 0.1;
/** Speeds are in metres a second. By default a player walks at 4.4 and runs at 6.4. */
const [LEAST_WALK, LEAST_RUN] = [0.3, 5.3];
/** How far a cycle is taken to go if the clip has no root motion to tell, in multiples of the body's height. */
const [WALK_STRIDE, RUN_STRIDE] = [1.4, 2.2];
const [SLOWEST, FASTEST] = [0.5, 2.2];
/** A clip that is a single pose is held this long. */
const SHORTEST_ACTION_S = 0.4;

/** What an entity is doing. */
export interface Doing {
  motion: Pick<Motion, "speed" | "rise" | "isBackwards" | "isInAir">;
  stance: Stance;
  isDead: boolean;
  isSeated: boolean;
  /** The clip that a script has set in place of idle. */
  loop: string | undefined;
}

/** A clip to play once. */
export interface Action {
  name: string;
  /** By `performance.now()`. */
  at: number;
  /** A longer clip is played faster. */
  longestSeconds: number;
}

/** The activities that could show it, the best first. */
export function activitiesOf({ motion, stance, isDead, isSeated }: Doing): Activity[] {
  if (isDead) return ["die"];
  if (isSeated) return ["sit"];
  const speed = stance === "climbing" ? Math.hypot(motion.speed, motion.rise) : motion.speed;
  const gaits: Activity[] = speed < LEAST_WALK ? [] : speed < LEAST_RUN ? ["walk", "run"] : ["run", "walk"];
  if (stance === "swimming") return ["swim", ...gaits];
  if (stance === "climbing") return ["climb", ...gaits];
  if (stance === "crouching") return ["crouch", ...gaits];
  return motion.isInAir ? ["jump", ...gaits] : gaits;
}

export class Animator {
  /** The one whose clip is the base. */
  activity: Activity = "idle";
  private base: Playhead | undefined;
  private previous: Mix["previous"];
  private legs = 1;

  /** `offset`, from 0 to 1, is where its loops start, so that a crowd is not in step. */
  constructor(
    readonly rig: Rig,
    private readonly offset: number,
  ) {}

  /**
   * `height` is the body's, and `scale` the metres to a unit of the model. Of `actions`, the first that is under way
   * is played.
   */
  advance(
    doing: Doing,
    actions: readonly Action[],
    now: number,
    seconds: number,
    size: { height: number; scale: number },
  ): Mix {
    const { rig } = this;
    this.activity = activitiesOf(doing).find((activity) => rig.clip(activity)) ?? "idle";
    const name = this.activity === "idle" && !doing.isDead ? doing.loop : this.activity;
    const clip = (name === undefined ? undefined : rig.clip(name)) ?? rig.idle;
    const isOnce = this.activity === "die" || this.activity === "jump";
    if (clip !== this.base?.clip) {
      this.previous = this.base && { ...this.base, share: 1 };
      // One who comes into sight dead has fallen already.
      this.base = { clip, phase: isOnce ? Number(!this.base) : this.offset };
    }
    const { base } = this;
    if (clip.seconds > 0) {
      const phase = base.phase + (seconds * this.rate(doing, clip, size.height, size.scale)) / clip.seconds;
      base.phase = isOnce ? Math.min(phase, 1) : MathUtils.euclideanModulo(phase, 1);
    }
    if (this.previous && (this.previous.share -= seconds / FADE_S) <= 0) this.previous = undefined;
    this.legs = MathUtils.damp(this.legs, Number(this.activity === "idle"), 15, seconds);
    return { base, previous: this.previous, action: doing.isDead ? undefined : this.actionAt(actions, now) };
  }

  /** Of playing, where 1 is as it was made. */
  private rate({ motion, stance, isDead }: Doing, clip: Clip, height: number, scale: number): number {
    const paced = (speed: number, stride: number) => {
      // Less than this is sway.
      const metres = clip.travel * scale > height * 0.2 ? clip.travel * scale : stride * height;
      return MathUtils.clamp((speed * clip.seconds) / metres, SLOWEST, FASTEST);
    };
    const way = motion.isBackwards ? -1 : 1;
    switch (this.activity) {
      case "walk":
      case "run": {
        const speed = stance === "climbing" ? Math.hypot(motion.speed, motion.rise) : motion.speed;
        return way * paced(speed, this.activity === "run" ? RUN_STRIDE : WALK_STRIDE);
      }
      case "crouch":
        return motion.speed < LEAST_WALK ? 0 : way;
      case "climb":
        return Math.abs(motion.rise) < LEAST_WALK ? 0 : Math.sign(motion.rise);
      default:
        return isDead && this.activity !== "die" ? 0 : 1;
    }
  }

  private actionAt(actions: readonly Action[], now: number): Mix["action"] {
    for (const { name, at, longestSeconds } of actions) {
      const elapsed = Math.max(now - at, 0) / 1000;
      const clip = elapsed < longestSeconds ? this.rig.clip(name) : undefined;
      const seconds = MathUtils.clamp(clip?.seconds ?? 0, SHORTEST_ACTION_S, longestSeconds);
      if (!clip || elapsed >= seconds) continue;
      const share = Math.min(elapsed / ACTION_FADE_S, (seconds - elapsed) / ACTION_FADE_S, 1);
      return { clip, phase: elapsed / seconds, share, legs: this.legs };
    }
    return undefined;
  }
}
