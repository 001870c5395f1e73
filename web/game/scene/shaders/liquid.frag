// Water: clear from above, a mirror of the sky from the side.

void main() {
  vec3 ray = normalize(vPlace - cameraPosition);
  // Whole waves to a chunk, so that they meet at its edges and outlast a move of the origin.
  vec2 phase = floor(vPlace.xz * 8.0) * 0.02454369;
  vec2 ripple = sin(vec2(dot(phase, vec2(9, 4)), dot(phase, vec2(-5, 11))) + seconds * vec2(1.3, 1.7));
  ripple += 0.6 * sin(vec2(dot(phase, vec2(-17, 13)), dot(phase, vec2(21, 8))) + seconds * vec2(2.1, -1.9));
  vec3 normal = normalize(vNormal + vec3(ripple.x, 0.0, ripple.y) * 0.022);
  vec3 mirrored = reflect(ray, normal);
  float glancing = pow(1.0 - abs(dot(ray, normal)), 3.0);
  vec3 own = opaqueColour();
  vec3 colour = mix(lit(own, vPlace, normal), skyColour(mirrored), glancing * 0.6);
  colour += pow(max(dot(mirrored, sunDirection), 0.0), 240.0) * min(sunColour.r * 1.3, 0.7);
  colour = mix(colour, glowing(own), vGlow * 0.8);
  gl_FragColor = vec4(fogged(withBorderLine(colour), vPlace), mix(0.68, 0.95, glancing));
}
