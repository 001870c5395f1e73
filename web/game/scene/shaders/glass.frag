// A see-through block: tinted, firmer at its rim, and a mirror of the sky from the side.

void main() {
  vec3 ray = normalize(vPlace - cameraPosition);
  vec2 fromMiddle = abs(fract(vTile) - 0.5);
  vec2 blur = fwidth(vTile);
  float rim = step(0.4375, max(fromMiddle.x, fromMiddle.y)) * (1.0 - smoothstep(0.06, 0.3, max(blur.x, blur.y)));
  float glancing = pow(1.0 - abs(dot(ray, vNormal)), 3.0);
  vec3 colour = mix(lit(vLook.rgb, vPlace, vNormal), skyColour(reflect(ray, vNormal)), glancing * 0.4);
  colour = mix(colour, glowing(vLook.rgb), vGlow);
  gl_FragColor = vec4(fogged(colour, vPlace), mix(0.36 + 0.3 * max(glancing, vGlow), 0.85, rim));
}
