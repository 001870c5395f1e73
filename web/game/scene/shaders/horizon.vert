// A tile of distant land. It is lit at its vertices, which is cheap enough to draw in software.

// Where the land ends.
uniform float landReach;
// Of how many samples along a row one is drawn.
uniform float stride;

// Its alpha is 1 for a liquid.
in vec4 topPaint;
in vec3 sidePaint;
// From 0 at the world's rim, to 1.
in float presence;
// 1 at the lower edge of the tile's skirt.
in float hem;
// The metres between two samples.
in float spacing;

out vec4 vTread;
out vec4 vRiser;
out float vHeight;
out float vDepth;
flat out vec3 vGloom;

void main() {
  vec3 place = (modelMatrix * vec4(position, 1.0)).xyz;
  vec3 ray = place - cameraPosition;
  float reach = length(ray);
  vec3 way = ray / reach;
  vec3 sky = skyColour(way);

  // Land made of blocks is level treads and upright risers. The lower the eye, the more of it is risers.
  // Further off it is lit as smooth and steeper, since coarse samples flatten it.
  float far = smoothstep(fogEnd, fogEnd + 250.0, reach);
  vec3 tread = topPaint.rgb * daylight(normalize(normal * vec3(3.0 * far, 1.0, 3.0 * far)), 1.0);
  vec3 riser = sidePaint * daylight(normalize(vec3(normal.x, 0.001, normal.z)), 1.0) * 0.85;
  float facing = max(-dot(normal.xz, way.xz), 0.0) + 0.3 * length(normal.xz);
  float risers = (1.0 - 0.6 * far) * facing / (facing + normal.y * (0.16 + max(-way.y, 0.0)));
  if (topPaint.a > 0.5) {
    tread = mix(tread, skyColour(reflect(way, vec3(0, 1, 0))), pow(1.0 - abs(way.y), 3.0) * 0.55);
    risers = 0.0;
  }
  float air = haze(reach);
  vTread = vec4(mix(tread, sky, air), presence * (1.0 - smoothstep(0.7 * landReach, landReach, length(ray.xz))));
  vRiser = vec4(mix(riser, sky, air), risers);
  vHeight = place.y;
  vGloom = 0.12 * ambientColour;

  // Around and above the camera the land drops into a pit, which ends before the loaded land begins to fade. So a ray
  // that leaves the loaded land below this surface, as from a tunnel, meets the pit's wall and not the sky.
  bool isSunk = length(vec3(ray.x, min(ray.y, 0.0), ray.z)) < max(0.82 * fogEnd - 1.5 * stride * spacing, min(stride * spacing, 12.0));
  vDepth = isSunk ? 2000.0 : 0.0;
  if (isSunk) place.y -= vDepth;
  else if (hem > 0.5) place.y = 0.0;
  gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
}
