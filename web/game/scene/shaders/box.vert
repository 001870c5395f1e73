// Instanced boxes of one colour each.

out vec3 vPlace;
flat out vec3 vNormal;
flat out vec3 vColour;

void main() {
  vPlace = (instanceMatrix * vec4(position, 1.0)).xyz;
  vNormal = normalize(mat3(instanceMatrix) * normal);
  vColour = instanceColor;
  gl_Position = projectionMatrix * viewMatrix * vec4(vPlace, 1.0);
}
