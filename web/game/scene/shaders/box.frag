// A plain lit colour, or with SHADE a dark film on the ground, or with GLOW a colour that needs no light.

in vec3 vPlace;
flat in vec3 vNormal;
flat in vec3 vColour;

void main() {
#ifdef SHADE
  gl_FragColor = vec4(fogged(vColour, vPlace), 0.24);
#elif defined(GLOW)
  gl_FragColor = vec4(fogged(vColour, vPlace), 1.0);
#else
  gl_FragColor = vec4(fogged(lit(vColour, vPlace, vNormal), vPlace), 1.0);
#endif
}
