// Unpacks the mesher's vertices.

uniform highp sampler2D faceTable;

in vec4 corner;
in vec4 look;
in vec3 fraction;

out vec3 vPlace;
out vec3 vLocal;
out vec2 vTile;
out vec2 vImage;
out float vLight;
flat out vec3 vNormal;
flat out vec4 vLook;
flat out float vGlow;
flat out vec4 vTexture;
flat out float vIsFirm;

vec4 tableAt(int texel) {
  return texelFetch(faceTable, ivec2(texel % TABLE_WIDTH, texel / TABLE_WIDTH), 0);
}

// A textured block's look names its row of the table, which `BlockTextures` writes.
void readTable(int face) {
  int row = (int(look.r) | int(look.g) << 8) * ROW_TEXELS;
  vTexture = tableAt(row + face);
  vLook = tableAt(row + 6) / vec4(255.0, 255.0, 255.0, 1.0);
  vec4 variant = tableAt(row + 7);
  vIsFirm = variant.y;
  if (face >> 1 != 1) return;
  // The top of the first variant has its image's upper edge to the north. It turns with the block, as does the bottom.
  vImage = vTile;
  for (int n = 0; n < int(variant.x); n++) vImage = vec2(vImage.y, -vImage.x);
  if (face == 3) vImage.y = -vImage.y;
}

void main() {
  int bits = int(corner.w);
  int axis = (bits & 7) >> 1;
  vec3 outward = vec3(axis == 0, axis == 1, axis == 2) * ((bits & 1) == 0 ? 1.0 : -1.0);
  vec3 across = axis == 0 ? vec3(0, 0, 1) : vec3(1, 0, 0);
  vec3 up = axis == 1 ? vec3(0, 0, 1) : vec3(0, 1, 0);
  vec3 exact = corner.xyz + fraction / float(STEPS_PER_CELL);
  vec3 local = exact;
#ifdef LIQUID
  local.y -= 0.14;
#else
  // Merged quads meet in T-junctions, which leak single pixels unless the quads overlap by a hair.
  float hair = 0.00015 * length((modelViewMatrix * vec4(local, 1.0)).xyz);
  local += hair * (across * (float(bits >> 5 & 1) * 2.0 - 1.0) + up * (float(bits >> 6 & 1) * 2.0 - 1.0));
#endif
#ifdef CUTOUT
  // Seen from behind, a face stands back from whatever lies against it.
  if (dot(outward, cameraPosition - (modelMatrix * vec4(local, 1.0)).xyz) < 0.0) local -= outward * 0.01;
#endif
  vPlace = (modelMatrix * vec4(local, 1.0)).xyz;
  vLocal = exact - outward * 0.05;
  vTile = vec2(dot(exact, across), dot(exact, up));
  // From outside, these three faces are crossed from right to left. An image's rows run downwards.
  int face = bits & 7;
  vImage = vTile * vec2(face == 0 || face == 2 || face == 5 ? -1.0 : 1.0, -1.0);
  vLight = float(bits >> 3 & 3) / 3.0;
  vNormal = normalize(mat3(modelMatrix) * outward);
  vLook = vec4(look.rgb / 255.0, float(int(look.a) & ~GLOWS));
  vGlow = float((int(look.a) & GLOWS) != 0);
  vTexture = vec4(0.0);
  vIsFirm = int(vLook.a) == IMAGE ? look.g : 0.0;
#ifdef TEXTURES
  if (int(vLook.a) == TEXTURED) readTable(face);
#endif
  gl_Position = projectionMatrix * viewMatrix * vec4(vPlace, 1.0);
}
