// A textured block that can be seen through is drawn twice: its firm parts as solid, and then the rest as glass.

// 1 if the block is opaque where it has no image.
flat in float vIsFirm;

// Discards all but the firm parts, and returns their colour.
vec3 firmColour() {
  if (vTexture.x < 0.5) {
    if (vIsFirm < 0.5) discard;
    return opaqueColour();
  }
  vec4 image = imageColour();
  if (image.a < 0.85) discard;
  return image.rgb / image.a;
}
