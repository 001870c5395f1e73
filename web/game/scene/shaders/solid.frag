// Draws each block's image, or else a texture from its pattern number, so that a merged face still reads as blocks.

void main() {
  int pattern = int(vLook.a + 0.5);
#ifdef CUTOUT
  vec3 colour = firmColour();
#else
  vec3 colour = opaqueColour();
#endif
  vec3 block = floor(vLocal);
  vec2 within = fract(vTile);
  vec2 texel = floor(within * 8.0);
  bool isSide = abs(vNormal.y) < 0.5;
  float grain = hash(block * 8.0 + vec3(texel, 3.0).xzy) - 0.5;
  float streak = hash(block * 8.0 + vec3(texel.x, 1.0, 5.0)) - 0.5;
  vec2 fromMiddle = abs(within - 0.5);
  float rim = step(0.4375, max(fromMiddle.x, fromMiddle.y));
  float relief = grain * 0.13 - rim * 0.035;
  float blotch = (hash(block + 11.0) - 0.5) * 0.09;

  if (hasImage()) {
    relief = blotch = 0.0;
  } else if (pattern == PLAIN) {
    relief = -rim * 0.03;
    blotch *= 0.3;
  } else if (pattern == GRASS && vNormal.y < 0.5) {
    if (!isSide || texel.y < 5.0 + streak * 2.5) colour = vec3(0.57, 0.42, 0.27);
  } else if (pattern == FINE) {
    relief *= 0.5;
  } else if (pattern == LEAVES) {
    relief = grain * 0.4;
  } else if (pattern == BARK) {
    relief = isSide ? streak * 0.34 + grain * 0.1 : 0.5 - 0.25 * mod(floor(max(fromMiddle.x, fromMiddle.y) * 8.0), 2.0);
  } else if (pattern == BOARDS || pattern == BRICKS) {
    float course = floor(within.y * 4.0);
    float along = within.x * (pattern == BRICKS ? 2.0 : 1.0) + course * 0.5;
    float joint = max(step(fract(within.y * 4.0), 0.16), step(fract(along), pattern == BRICKS ? 0.08 : 0.03));
    float piece = hash(block * 4.0 + vec3(floor(along), course, 7.0)) - 0.5;
    relief = grain * 0.07 + piece * 0.16 + joint * (pattern == BRICKS ? 0.4 : -0.26);
  } else if (pattern == PANEL) {
    relief = grain * 0.07 + rim * (within.y > within.x ? 0.2 : -0.2);
  } else if (pattern == RUNGS && isSide) {
    bool isGap = fromMiddle.x < 0.375 && mod(texel.y, 2.0) < 1.0;
    relief = grain * 0.07 + (isGap ? -0.6 : 0.1);
  } else if (pattern == DOOR && isSide) {
    float fromRim = 0.5 - max(fromMiddle.x, fromMiddle.y);
    relief = streak * 0.12 + (fromRim < 0.125 ? 0.1 : fromRim < 0.16 ? -0.4 : -0.08);
  }

  // Detail finer than a pixel would only shimmer.
  vec2 blur = fwidth(vTile);
  relief *= 1.0 - smoothstep(0.06, 0.3, max(blur.x, blur.y));
  colour *= 1.0 + relief + blotch;
  colour = mix(lit(colour, vPlace, vNormal) * mix(0.55, 1.0, vLight), glowing(colour), vGlow);
  gl_FragColor = vec4(fogged(withBorderLine(colour), vPlace), 1.0);
}
