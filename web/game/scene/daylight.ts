/** The light and the colours of the sky at each hour. */

import type { Sky } from "@hexshard/sdk";
import { Color, MathUtils, Vector3, Vector4 } from "three";

const { smoothstep } = MathUtils;

/** Where the sun stands in a game that has no time of day. */
const STILL_SUN = new Vector3(-0.42, 0.66, 0.62).normalize();
/** At noon the sun is this far south of overhead, so that walls are lit and shadows have some length. */
const TILT = MathUtils.degToRad(35);
export const SKY_AXIS = new Vector3(0, -Math.sin(TILT), Math.cos(TILT));

const DAY = new Color(0.24, 0.5, 0.9);
const HORIZON = new Color(0.78, 0.88, 0.96);
const DUSK = new Color(0.94, 0.565, 0.314);
const NIGHT = new Color(0.04, 0.063, 0.157);
const NIGHT_MIST = new Color(0.045, 0.06, 0.09);
const HALO = new Color(0.22, 0.14, 0.02);
const SUNLIGHT = new Color(0.54, 0.44, 0.24);
const MOONLIGHT = new Color(0.1, 0.13, 0.19);
const DAY_AMBIENT = new Color(0.72, 0.76, 0.85);
const NIGHT_AMBIENT = new Color(0.23, 0.26, 0.42);
const NIGHT_CLOUD = new Color(0.12, 0.14, 0.23);
const WHITE = new Color(1, 1, 1);

/** Each field is the shaders' uniform of that name. */
export interface Daylight {
  sunPlace: Vector3;
  sunDirection: Vector3;
  sunColour: Color;
  ambientColour: Color;
  zenithColour: Color;
  horizonColour: Color;
  haloColour: Color;
  duskColour: Vector4;
  cloudColour: Color;
  darkness: number;
}

/** It rises in the east, which is +x, at 6. */
function sunAt(hour: number): Vector3 {
  const angle = ((hour - 6) / 12) * Math.PI;
  return new Vector3(Math.cos(angle), Math.sin(angle) * Math.cos(TILT), Math.sin(angle) * Math.sin(TILT));
}

export function daylightAt(hour: number | undefined, sky: Partial<Sky> = {}): Daylight {
  const chosen = (colour: number | undefined, usual: Color) => new Color(colour ?? usual);
  const [dusk, night] = [chosen(sky.dusk, DUSK), chosen(sky.night, NIGHT)];
  const sun = hour === undefined ? STILL_SUN.clone() : sunAt(hour);
  const day = smoothstep(sun.y, -0.22, 0.22);
  const twilight = 1 - smoothstep(Math.abs(sun.y - 0.02), 0.03, 0.32);
  // Both lights fade to nothing at the horizon, where the shadows pass from one to the other.
  const light = sun.y >= 0 ? SUNLIGHT.clone().lerp(dusk, twilight * 0.7) : MOONLIGHT.clone();
  // A high sun is dimmed, so that level snow keeps its pattern at noon.
  light.multiplyScalar(Math.min(STILL_SUN.y / Math.abs(sun.y), 1));
  return {
    sunPlace: sun,
    sunDirection: sun.clone().multiplyScalar(sun.y >= 0 ? 1 : -1),
    sunColour: light.multiplyScalar(smoothstep(Math.abs(sun.y), 0, 0.12)),
    ambientColour: NIGHT_AMBIENT.clone()
      .lerp(DAY_AMBIENT, day)
      .lerp(dusk, twilight * 0.14),
    zenithColour: night.clone().lerp(chosen(sky.day, DAY), day),
    horizonColour: night.clone().add(NIGHT_MIST).lerp(chosen(sky.horizon, HORIZON), day),
    haloColour: HALO.clone().multiplyScalar(day),
    duskColour: new Vector4(dusk.r, dusk.g, dusk.b, twilight),
    cloudColour: NIGHT_CLOUD.clone()
      .lerp(WHITE, day)
      .lerp(dusk, twilight * 0.55),
    darkness: 1 - smoothstep(sun.y, -0.2, 0.06),
  };
}

/** The hour to show next. It keeps the day's pace and eases towards the server's, so a correction is no jump. */
export function easeHour(shown: number, wanted: number, dayLength: number, seconds: number): number {
  const paced = shown + (dayLength > 0 ? (24 * seconds) / dayLength : 0);
  const lag = MathUtils.euclideanModulo(wanted - paced + 12, 24) - 12;
  return Math.abs(lag) < 1e-4 ? wanted : paced + MathUtils.damp(0, lag, 2, seconds);
}
