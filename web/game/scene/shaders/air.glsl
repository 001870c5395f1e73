// The light and the air that every material shares. Positions are relative to the floating origin.

// Towards whichever of the sun and the moon gives light.
uniform vec3 sunDirection;
uniform vec3 sunColour;
uniform vec3 ambientColour;
// Towards the sun itself, above the horizon or below.
uniform vec3 sunPlace;
uniform vec3 zenithColour;
uniform vec3 horizonColour;
uniform vec3 haloColour;
// Its alpha is how much of it there is.
uniform vec4 duskColour;
uniform vec3 cloudColour;
uniform float fogEnd;
uniform float seconds;
uniform highp sampler2DShadow shadowMap;
uniform mat4 shadowMatrix;
uniform bool hasShadows;
uniform mediump sampler3D lampLevels;
uniform vec3 lampCorner;
uniform bool hasLamps;
// The distant land as this frame sees it, pixel for pixel, with premultiplied alpha.
uniform mediump sampler2D backdrop;
// From 0 with no distant land, to 1.
uniform float clearness;

float hash(vec3 p) {
  p = fract(p * 0.1031);
  p += dot(p, p.zyx + 31.32);
  return fract((p.x + p.y) * p.z);
}

vec3 skyColour(vec3 ray) {
  float low = 1.0 - max(ray.y, 0.0);
  low *= low * low;
  float sunward = dot(ray, sunPlace);
  float halo = max(sunward, 0.0);
  halo *= halo * halo;
  vec3 colour = mix(zenithColour, horizonColour, low);
  float side = 0.5 + 0.5 * sunward;
  colour = mix(colour, duskColour.rgb, duskColour.a * low * (0.18 + 0.82 * side * side));
  return colour + haloColour * halo * halo;
}

// How much of a colour the air has taken after so many metres.
float haze(float reach) {
  float far = 0.1 * reach / (reach + 90.0) + 0.9 * reach / (reach + 1500.0);
  return mix(0.22 * min(reach / fogEnd, 1.0), far, clearness);
}

#ifndef IN_VERTEX_SHADER
float noise(vec2 p) {
  vec3 cell = vec3(floor(p), 1.0);
  vec2 t = smoothstep(0.0, 1.0, fract(p));
  return mix(
    mix(hash(cell), hash(cell + vec3(1, 0, 0)), t.x),
    mix(hash(cell + vec3(0, 1, 0)), hash(cell + vec3(1, 1, 0)), t.x),
    t.y
  );
}

vec3 withSun(vec3 sky, vec3 ray) {
  float sun = max(dot(ray, sunPlace), 0.0);
  float glare = smoothstep(0.9986, 0.9991, sun) + 0.4 * pow(sun, 160.0);
  return sky + vec3(1.0, 0.92, 0.7) * glare * smoothstep(-0.02, 0.03, ray.y);
}

vec3 withClouds(vec3 sky, vec3 ray) {
  if (ray.y > 0.04) {
    vec2 sheet = ray.xz / (ray.y + 0.14) * 1.7 + vec2(seconds * 0.012 + 40.0, 70.0);
    float density = noise(sheet) * 0.62 + noise(sheet * 2.7) * 0.26 + noise(sheet * 7.1) * 0.12;
    vec3 cloud = cloudColour * mix(vec3(1.0), vec3(0.86, 0.9, 0.96), smoothstep(0.62, 0.82, density));
    sky = mix(sky, cloud, smoothstep(0.54, 0.66, density) * smoothstep(0.04, 0.22, ray.y) * 0.92);
  }
  return min(sky, 1.0);
}

vec4 distantLand() {
  return clearness > 0.0 ? texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0) : vec4(0.0);
}

// Far things fade into the very colour of the land or the sky behind them, which hides where the loaded world ends.
vec3 fogged(vec3 colour, vec3 place) {
  vec3 ray = place - cameraPosition;
  float reach = length(ray);
  vec3 sky = skyColour(ray / reach);
  colour = mix(colour, sky, haze(reach));
  float gone = smoothstep(mix(0.6, 0.82, clearness) * fogEnd, fogEnd, reach);
  if (gone == 0.0) return colour;
  vec4 land = distantLand();
#ifdef FADE_TO_CLOUDS
  // Or else a tower that has faded away would leave its outline in them.
  if (land.a < 1.0) sky = withClouds(withSun(sky, ray / reach), ray / reach);
#endif
  return mix(colour, land.rgb + sky * (1.0 - land.a), gone);
}
#endif

float sunlight(vec3 place, vec3 normal) {
  if (!hasShadows) return 1.0;
  vec3 seen = (shadowMatrix * vec4(place + normal * 0.14, 1.0)).xyz;
  float outside = smoothstep(0.85, 1.0, max(abs(seen.x), abs(seen.y)));
  return max(texture(shadowMap, seen * 0.5 + vec3(0.5, 0.5, 0.4999)), outside);
}

// The levels cover at least 64 m around the camera and 32 m above and below, and fade out before they end.
float lamplight(vec3 place, vec3 normal) {
  if (!hasLamps) return 0.0;
  vec3 within = (place + normal * 0.5 - lampCorner) / vec3(textureSize(lampLevels, 0));
  float level = textureLod(lampLevels, within, 0.0).r * 255.0;
  vec3 away = abs(place - cameraPosition) / vec3(64.0, 32.0, 64.0);
  return level / (level + 8.0) * (1.0 - smoothstep(0.75, 1.0, max(away.y, length(away.xz))));
}

vec3 glowing(vec3 colour) {
  return colour * 1.25 + 0.14;
}

// `sun` is 0 in shadow, and 1 in the open.
vec3 daylight(vec3 normal, float sun) {
  vec3 ambient = ambientColour * (0.97 + 0.04 * normal.y + 0.08 * normal.x);
  return ambient + sunColour * max(dot(normal, sunDirection), 0.0) * sun;
}

vec3 lit(vec3 colour, vec3 place, vec3 normal) {
  return colour * (daylight(normal, sunlight(place, normal)) + vec3(1.25, 0.85, 0.3) * lamplight(place, normal));
}
