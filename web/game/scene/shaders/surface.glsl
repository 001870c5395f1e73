// What solid and liquid faces share: their inputs, and the line that marks hex borders on the ground.

uniform vec2 hexCentre;
uniform float hexInradius;

in vec3 vPlace;
in vec3 vLocal;
in vec2 vTile;
in float vLight;
flat in vec3 vNormal;
flat in vec4 vLook;

vec3 withBorderLine(vec3 colour) {
  // Hex centres form two interleaved rectangular lattices; the nearer centre is this point's hex.
  vec2 period = hexInradius * vec2(2.0, 3.4641016);
  vec2 from = vPlace.xz - hexCentre;
  vec2 a = mod(from, period) - period * 0.5;
  vec2 b = mod(from + period * 0.5, period) - period * 0.5;
  vec2 local = abs(dot(a, a) < dot(b, b) ? a : b);
  float gap = hexInradius - max(local.x, dot(local, vec2(0.5, 0.8660254)));
  float line = 0.5 * (1.0 - smoothstep(0.06, 0.14, gap)) + 0.16 * (1.0 - smoothstep(0.0, 0.9, gap));
  return mix(colour, vec3(0.75, 0.98, 1.0), line * (0.35 + 0.65 * max(vNormal.y, 0.0)));
}
