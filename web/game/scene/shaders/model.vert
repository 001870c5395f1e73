// Instances of a model. Each is a few texels: its matrix; its pose, which list has that, whether it holds an item,
// and its flash; then its tint. With RIGGED it is a glTF model, which bones move. Otherwise it is made of voxels.

uniform highp sampler2D instances;

in vec4 paint;

#ifdef RIGGED
uniform highp sampler2D bakedPoses;
uniform highp sampler2D blendedPoses;

// Those of the base colour's texture, then those of the emission's.
in vec4 uvs;
in vec4 bones;
in vec4 weights;
// 1 in the meshes under the hand node.
in float givesWay;

out vec4 vUvs;
#else
in float takesTint;
#endif

out vec3 vPlace;
out vec3 vNormal;
out vec4 vPaint;
flat out float vFlash;

vec4 texel(highp sampler2D list, int n) {
  return texelFetch(list, ivec2(n % TEXELS_PER_ROW, n / TEXELS_PER_ROW), 0);
}

// Its columns are the matrix's rows, so a vector goes on its left.
mat3x4 matrixAt(highp sampler2D list, int n) {
  return mat3x4(texel(list, n), texel(list, n + 1), texel(list, n + 2));
}

#ifdef RIGGED
mat3x4 skinning(highp sampler2D poses, int pose) {
  ivec4 at = pose + ivec4(bones) * TEXELS_PER_BONE;
  mat3x4 sum = weights.x * matrixAt(poses, at.x);
  if (weights.y > 0.0) sum += weights.y * matrixAt(poses, at.y);
  if (weights.z > 0.0) sum += weights.z * matrixAt(poses, at.z);
  if (weights.w > 0.0) sum += weights.w * matrixAt(poses, at.w);
  return sum;
}
#endif

void main() {
  int first = gl_InstanceID * TEXELS_PER_INSTANCE;
  mat3x4 frame = matrixAt(instances, first);
  vec4 state = texel(instances, first + 3);
  vec3 point = position;
  vec3 facing = normal;
  vPaint = paint;
#ifdef RIGGED
  mat3x4 skin;
  if (state.y > 0.0) skin = skinning(blendedPoses, int(state.x));
  else skin = skinning(bakedPoses, int(state.x));
  // Triangles that shrink to a point are not drawn.
  point = state.z * givesWay > 0.0 ? vec3(0.0) : vec4(point, 1.0) * skin;
  facing = vec4(facing, 0.0) * skin;
  vUvs = uvs;
#else
  if (takesTint > 0.0) vPaint.rgb *= texel(instances, first + 4).rgb;
#endif
  vPlace = vec4(point, 1.0) * frame;
  facing = vec4(facing, 0.0) * frame;
  vNormal = facing / max(length(facing), 1e-12);
  vFlash = state.w;
  gl_Position = projectionMatrix * viewMatrix * vec4(vPlace, 1.0);
}
