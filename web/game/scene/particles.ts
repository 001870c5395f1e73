/** The game's own particles. All that share an image are one draw call. */

import type { ArtFile, ParticlesType, Session, Vec3 } from "@hexshard/sdk";
import { Color, MathUtils, Vector3 } from "three";
import { air } from "./materials.ts";
import { MOST_PARTICLES, Sprites } from "./sprites.ts";
import type { Stage } from "./stage.ts";

/** A burst waits this long for its image, and then shows as squares. */
const IMAGE_WAIT_MS = 2000;
/** The share of its life after which a particle fades. */
const FADES_FROM = 0.65;
/** A burst that no frame has shown by then, as behind a page, is dropped. */
const STALE_MS = 5000;

interface Particle {
  readonly offset: Vector3;
  readonly velocity: Vector3;
  /** Its share of the type's lifetime, so that a burst does not vanish all at once. */
  readonly life: number;
}

interface Burst {
  readonly type: ParticlesType;
  readonly centre: Vec3;
  readonly particles: readonly Particle[];
  readonly askedAt: number;
  /** Its time runs from the first frame that shows it, so that a slow machine misses none. */
  shownAt?: number;
}

export class Particles {
  /** By the id of their image. Plain squares have none. */
  private readonly sprites = new Map<string | undefined, Sprites>();
  /** Oldest first. */
  private bursts: Burst[] = [];

  constructor(
    session: Session,
    private readonly stage: Stage,
  ) {
    session.on("particles", ({ type, position }) => this.emit(type, position));
    session.on("travel", () => (this.bursts = []));
    session.on("game", ({ presentation }) => {
      const ids = new Set([...presentation.particles.values()].map(({ image }) => image?.id));
      this.bursts = this.bursts.filter(({ type }) => ids.has(type.image?.id));
      for (const [id, sprites] of this.sprites) {
        if (ids.has(id)) continue;
        sprites.dispose();
        this.sprites.delete(id);
      }
    });
  }

  /** The oldest bursts end early to make room. */
  emit(type: ParticlesType, centre: Vec3): void {
    const reach = type.radius + (type.speed + Math.abs(type.rise)) * type.lifetime;
    const away = this.stage.local(centre).distanceTo(this.stage.camera.position);
    if (document.hidden || away - reach > air.fogEnd.value) return;
    const particles = Array.from({ length: Math.min(type.count, MOST_PARTICLES) }, () => ({
      offset: new Vector3().randomDirection().multiplyScalar(type.radius * Math.cbrt(Math.random())),
      velocity: new Vector3()
        .randomDirection()
        .multiplyScalar(type.speed * MathUtils.randFloat(0.5, 1))
        .add({ x: 0, y: type.rise, z: 0 }),
      life: MathUtils.randFloat(0.75, 1),
    }));
    this.spritesOf(type.image).fetchImage();
    this.bursts.push({ type, centre, particles, askedAt: performance.now() });
    let count = this.bursts.reduce((sum, burst) => sum + burst.particles.length, 0);
    while (count > MOST_PARTICLES) count -= this.bursts.shift()?.particles.length ?? 0;
  }

  draw(now: number): void {
    this.sprites.forEach((sprites) => sprites.clear());
    this.bursts = this.bursts.filter(({ type, askedAt, shownAt }) =>
      shownAt === undefined ? now - askedAt < STALE_MS : now - shownAt < type.lifetime * 1000,
    );
    for (const burst of this.bursts) {
      const sprites = this.spritesOf(burst.type.image);
      if (sprites.isLoading && now - burst.askedAt < IMAGE_WAIT_MS) continue;
      this.drawBurst(burst, (now - (burst.shownAt ??= now)) / 1000, sprites);
    }
    this.sprites.forEach((sprites) => sprites.upload());
  }

  private drawBurst({ type, centre, particles }: Burst, seconds: number, sprites: Sprites): void {
    const middle = this.stage.local(centre);
    middle.y -= (type.gravity * seconds * seconds) / 2;
    const [first, last] = [new Color(type.colour), new Color(type.endColour)];
    const [place, colour] = [new Vector3(), new Color()];
    for (const { offset, velocity, life } of particles) {
      const age = seconds / (type.lifetime * life);
      if (age >= 1) continue;
      place.addVectors(middle, offset).addScaledVector(velocity, seconds);
      const size = MathUtils.lerp(type.size, type.endSize, age);
      const opacity = 1 - MathUtils.smoothstep(age, FADES_FROM, 1);
      sprites.add(place, size, colour.lerpColors(first, last, age), opacity, type.glow);
    }
  }

  private spritesOf(image: ArtFile | undefined): Sprites {
    let sprites = this.sprites.get(image?.id);
    if (!sprites) {
      this.sprites.set(image?.id, (sprites = new Sprites(image)));
      this.stage.scene.add(sprites.mesh);
    }
    return sprites;
  }
}
