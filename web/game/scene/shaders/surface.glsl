// What solid, liquid and glass faces share: their inputs, and the line that marks a hex's or a zone's border on the ground.

uniform vec2 hexCentre;
uniform float hexInradius;
uniform vec4 zoneBounds;

in vec3 vPlace;
in vec3 vLocal;
in vec2 vTile;
in float vLight;
flat in vec3 vNormal;
flat in float vGlow;

float gapToHexBorder() {
  // Hex centres form two interleaved rectangular lattices; the nearer centre is this point's hex.
  vec2 period = hexInradius * vec2(2.0, 3.4641016);
  vec2 from = vPlace.xz - hexCentre;
  vec2 a = mod(from, period) - period * 0.5;
  vec2 b = mod(from + period * 0.5, period) - period * 0.5;
  vec2 local = abs(dot(a, a) < dot(b, b) ? a : b);
  return hexInradius - max(local.x, dot(local, vec2(0.5, 0.8660254)));
}

vec3 withBorderLine(vec3 colour) {
  float gap;
  if (hexInradius > 0.0) {
    gap = gapToHexBorder();
  } else {
    // Only the lawn outside is marked, so that a build at the very edge keeps its colours.
    vec2 beyond = max(zoneBounds.xy - vPlace.xz, vPlace.xz - zoneBounds.zw);
    gap = max(beyond.x, beyond.y);
    if (gap < 0.02 || vPlace.y > 0.01) return colour;
    colour = mix(colour, vec3(dot(colour, vec3(0.27, 0.42, 0.15))), 0.55);
  }
  float line = 0.5 * (1.0 - smoothstep(0.06, 0.14, gap)) + 0.16 * (1.0 - smoothstep(0.0, 0.9, gap));
  return mix(colour, vec3(0.75, 0.98, 1.0) * min(ambientColour.b * 1.5, 1.0), line * (0.35 + 0.65 * max(vNormal.y, 0.0)));
}
