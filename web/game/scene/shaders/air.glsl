// The light and the air that every material shares. Positions are relative to the floating origin.

uniform vec3 sunDirection;
uniform float fogEnd;
uniform float seconds;
uniform highp sampler2DShadow shadowMap;
uniform mat4 shadowMatrix;
uniform bool hasShadows;
uniform mediump sampler3D lampLevels;
uniform vec3 lampCorner;
uniform bool hasLamps;

float hash(vec3 p) {
  p = fract(p * 0.1031);
  p += dot(p, p.zyx + 31.32);
  return fract((p.x + p.y) * p.z);
}

vec3 skyColour(vec3 ray) {
  float low = 1.0 - max(ray.y, 0.0);
  float glow = max(dot(ray, sunDirection), 0.0);
  glow *= glow * glow;
  return mix(vec3(0.24, 0.50, 0.90), vec3(0.78, 0.88, 0.96), low * low * low) + vec3(0.22, 0.14, 0.02) * glow * glow;
}

// Far things fade into the very colour of the sky behind them, which hides where the loaded world ends.
vec3 fogged(vec3 colour, vec3 place) {
  vec3 ray = place - cameraPosition;
  float reach = length(ray);
  float fog = 0.22 * min(reach / fogEnd, 1.0) + 0.78 * smoothstep(0.6 * fogEnd, fogEnd, reach);
  return mix(colour, skyColour(ray / reach), fog);
}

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

vec3 lit(vec3 colour, vec3 place, vec3 normal) {
  vec3 ambient = vec3(0.72, 0.76, 0.85) * (0.97 + 0.04 * normal.y + 0.08 * normal.x);
  float facing = max(dot(normal, sunDirection), 0.0);
  vec3 sun = vec3(0.54, 0.44, 0.24) * facing * sunlight(place, normal);
  return colour * (ambient + sun + vec3(1.25, 0.85, 0.3) * lamplight(place, normal));
}
