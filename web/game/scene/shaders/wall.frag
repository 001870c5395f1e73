// A glowing honeycomb that shows only around whoever comes near.

uniform vec3 tint;
uniform float strength;

in vec3 vPlace;
in vec2 vSheet;

void main() {
  vec2 period = vec2(1.6, 2.7712813);
  vec2 a = mod(vSheet, period) - period * 0.5;
  vec2 b = mod(vSheet + period * 0.5, period) - period * 0.5;
  vec2 local = abs(dot(a, a) < dot(b, b) ? a : b);
  float gap = 0.8 - max(local.x, dot(local, vec2(0.5, 0.8660254)));
  float line = 1.0 - smoothstep(0.02, 0.04 + fwidth(gap), gap);
  float pulse = 0.8 + 0.2 * sin(vSheet.y * 0.7 - seconds * 2.0);
  float near = 1.0 - smoothstep(8.0, min(fogEnd, 48.0), distance(vPlace, cameraPosition));
  gl_FragColor = vec4(mix(tint, vec3(1.0), line * 0.35), (0.2 + 0.55 * line * pulse) * near * strength);
}
