// The sun, and a drifting sheet of clouds.

in vec3 vRay;

float noise(vec2 p) {
  vec3 cell = vec3(floor(p), 1.0);
  vec2 t = smoothstep(0.0, 1.0, fract(p));
  return mix(
    mix(hash(cell), hash(cell + vec3(1, 0, 0)), t.x),
    mix(hash(cell + vec3(0, 1, 0)), hash(cell + vec3(1, 1, 0)), t.x),
    t.y
  );
}

void main() {
  vec3 ray = normalize(vRay);
  vec3 colour = skyColour(ray);
  float sun = max(dot(ray, sunDirection), 0.0);
  colour += vec3(1.0, 0.92, 0.7) * (smoothstep(0.9986, 0.9991, sun) + 0.4 * pow(sun, 160.0));
  if (ray.y > 0.04) {
    vec2 sheet = ray.xz / (ray.y + 0.14) * 1.7 + vec2(seconds * 0.012 + 40.0, 70.0);
    float density = noise(sheet) * 0.62 + noise(sheet * 2.7) * 0.26 + noise(sheet * 7.1) * 0.12;
    vec3 cloud = mix(vec3(1.0), vec3(0.86, 0.9, 0.96), smoothstep(0.62, 0.82, density));
    colour = mix(colour, cloud, smoothstep(0.54, 0.66, density) * smoothstep(0.04, 0.22, ray.y) * 0.92);
  }
  gl_FragColor = vec4(colour, 1.0);
}
