// Stripes distant land with a step for each metre of height, until the steps are finer than pixels.

// Its alpha is the land's.
in vec4 vTread;
// Its alpha is the risers' share of what is seen.
in vec4 vRiser;
in float vHeight;
// How far down the wall of the pit around the camera this is.
in float vDepth;
flat in vec3 vGloom;

void main() {
  float blur = fwidth(vHeight) + 0.001;
  float stripe = clamp((0.5 * vRiser.a - abs(fract(vHeight) - 0.5)) / blur + 0.5, 0.0, 1.0);
  vec3 colour = mix(vTread.rgb, vRiser.rgb, mix(stripe, vRiser.a, smoothstep(0.15, 0.45, blur)));
  gl_FragColor = vec4(mix(colour, vGloom, smoothstep(3.0, 14.0, vDepth)), 1.0) * vTread.a;
}
