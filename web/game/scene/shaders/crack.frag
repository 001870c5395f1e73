// Cracks that spread from the middle of a block's face. The instance's red is how far, from 0 to 1.

in vec3 vPlace;
flat in vec3 vNormal;
flat in vec3 vColour;

void main() {
  vec2 tile = abs(vNormal.x) > 0.5 ? vPlace.zy : abs(vNormal.y) > 0.5 ? vPlace.xz : vPlace.xy;
  vec2 texel = (floor(fract(tile) * 24.0) + 0.5) / 24.0;
  // A crack runs where the two nearest of some scattered points are equally far.
  vec2 nearest = vec2(9.0);
  for (int n = 0; n < 16; n++) {
    vec2 square = vec2(n & 3, n >> 2);
    vec2 point = (square + vec2(hash(vec3(square, 3.0) * 7.0), hash(vec3(square, 9.0) * 7.0))) / 4.0;
    float away = distance(point, texel);
    nearest = vec2(min(nearest.x, away), min(nearest.y, max(nearest.x, away)));
  }
  bool isCrack = nearest.y - nearest.x < 0.04 && distance(texel, vec2(0.5)) < 0.16 + vColour.r * 0.56;
  gl_FragColor = vec4(fogged(vec3(0.05), vPlace), isCrack ? 0.75 : vColour.r * 0.15);
}
