// The stars, the sun and the moon, a drifting sheet of clouds, and the distant land in front of them all.

// The stars turn with the sun, about this axis.
uniform vec3 skyAxis;
// From 0 by day, to 1.
uniform float darkness;

in vec3 vRay;

// `way` turns with the sky. `pixel` is a pixel's angle: a star any smaller would flicker as the view turns.
float stars(vec3 way, float pixel) {
  vec3 cell = floor(way * 36.0);
  float luck = hash(cell * 3.0 + 170.0);
  if (luck < 0.8) return 0.0;
  vec3 within = vec3(hash(cell + 57.0), hash(cell + 91.0), hash(cell + 133.0));
  float away = distance(way, normalize(cell + 0.3 + 0.4 * within));
  float brightness = (luck - 0.8) * 5.0;
  return (0.3 + 0.8 * brightness * brightness) * (1.0 - smoothstep(0.0, max(0.0022, 1.1 * pixel), away));
}

void main() {
  vec3 ray = normalize(vRay);
  float pixel = length(dFdy(ray));
  vec4 land = distantLand();
  if (land.a == 1.0) {
    gl_FragColor = land;
    return;
  }
  vec3 colour = withSun(skyColour(ray), ray);
#ifdef NIGHT
  if (darkness > 0.0) {
    float risen = smoothstep(-0.02, 0.03, ray.y);
    vec3 way = ray * mat3(-sunPlace, skyAxis, cross(sunPlace, skyAxis));
    colour += stars(way, pixel) * darkness * darkness * smoothstep(0.0, 0.25, ray.y);
    colour += vec3(0.1, 0.13, 0.2) * pow(max(way.x, 0.0), 120.0) * darkness * risen;
    if (way.x > 0.9988) {
      vec3 moon = vec3(0.93, 0.95, 1.0) - 0.24 * smoothstep(0.4, 0.75, noise(way.yz * 48.0 + 20.0));
      colour = mix(colour, moon, smoothstep(0.9988, 0.99895, way.x) * darkness * risen);
    }
  }
#endif
  gl_FragColor = vec4(land.rgb + withClouds(colour, ray) * (1.0 - land.a), 1.0);
}
