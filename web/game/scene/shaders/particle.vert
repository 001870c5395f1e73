// A square that faces the camera.

// Its middle and its size.
in vec4 spot;
in vec4 tint;
in float glow;

out vec2 vImage;
flat out vec3 vPlace;
flat out vec4 vTint;
flat out float vGlow;

void main() {
  vec4 seen = viewMatrix * vec4(spot.xyz, 1.0);
  vImage = vec2(0.5 + position.x, 0.5 - position.y);
  vPlace = spot.xyz;
  // One that is about to fill the view fades, and then costs no pixels.
  vTint = vec4(tint.rgb, tint.a * smoothstep(0.4, 1.0, -seen.z / max(spot.w, 0.3)));
  vGlow = glow;
  if (vTint.a > 0.0) seen.xy += position.xy * spot.w;
  gl_Position = projectionMatrix * seen;
}
