// A particle's image, tinted.

// With premultiplied alpha.
uniform mediump sampler2D image;

in vec2 vImage;
flat in vec3 vPlace;
flat in vec4 vTint;
flat in float vGlow;

void main() {
  vec4 texel = texture(image, vImage);
  vec3 colour = vTint.rgb * texel.rgb / max(texel.a, 0.004);
  // Lit as if from the side, it has about its own colour by day.
  if (vGlow < 0.5) colour = lit(colour, vPlace, vec3(0.0, 0.7, 0.0));
  gl_FragColor = vec4(fogged(colour, vPlace), texel.a * vTint.a);
}
