// A see-through block: tinted, firmer at its rim, and a mirror of the sky from the side. A texture takes the place of all that.

void main() {
  vec3 ray = normalize(vPlace - cameraPosition);
  vec2 fromMiddle = abs(fract(vTile) - 0.5);
  vec2 blur = fwidth(vTile);
  float rim = step(0.4375, max(fromMiddle.x, fromMiddle.y)) * (1.0 - smoothstep(0.06, 0.3, max(blur.x, blur.y)));
  float glancing = pow(1.0 - abs(dot(ray, vNormal)), 3.0);
  vec4 own = vec4(vLook.rgb, vIsFirm > 0.5 ? 1.0 : mix(0.36 + 0.3 * max(glancing, vGlow), 0.85, rim));
  float shade = 1.0;
  if (vTexture.x > 0.5) {
    own = imageColour();
    own.rgb /= max(own.a, 0.004);
    shade = mix(0.55, 1.0, vLight);
    glancing = 0.0;
  } else if (hasImage()) {
    own.rgb = imageColour().rgb;
  }
  vec3 colour = mix(lit(own.rgb, vPlace, vNormal) * shade, skyColour(reflect(ray, vNormal)), glancing * 0.4);
  gl_FragColor = vec4(fogged(mix(colour, glowing(own.rgb), vGlow), vPlace), own.a);
}
