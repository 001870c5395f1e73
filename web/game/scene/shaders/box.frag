// A plain lit colour, or with SHADE a dark film on the ground.

in vec3 vPlace;
flat in vec3 vNormal;
flat in vec3 vColour;

void main() {
#ifdef SHADE
  gl_FragColor = vec4(fogged(vColour, vPlace), 0.24);
#else
  gl_FragColor = vec4(fogged(lit(vColour, vPlace, vNormal), vPlace), 1.0);
#endif
}
