// A shut border's wall.

out vec3 vPlace;
out vec2 vSheet;

void main() {
  vPlace = (modelMatrix * vec4(position, 1.0)).xyz;
  vSheet = vec2(position.x * length(modelMatrix[0].xyz), vPlace.y);
  gl_Position = projectionMatrix * viewMatrix * vec4(vPlace, 1.0);
}
