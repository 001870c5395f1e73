// A model's surface, in the light of the scene.

uniform sampler2D map;
uniform vec3 emission;
uniform sampler2D emissionMap;
uniform float alphaCutoff;

#ifdef RIGGED
in vec4 vUvs;
#endif
in vec3 vPlace;
in vec3 vNormal;
in vec4 vPaint;
flat in float vFlash;

const vec3 HURT = vec3(1.0, 0.16, 0.1);

void main() {
  vec4 base = vPaint;
  vec3 glow = emission;
#ifdef MAP
  base *= texture(map, vUvs.xy);
#endif
#ifdef EMISSION_MAP
  glow *= texture(emissionMap, vUvs.zw).rgb;
#endif
  // glTF wants flat shading for a mesh that has no normals.
  vec3 across = cross(dFdx(vPlace), dFdy(vPlace));
  vec3 normal = normalize(dot(vNormal, vNormal) < 1e-6 ? across : gl_FrontFacing ? vNormal : -vNormal);
#ifdef CUT_OUT
  if (base.a < alphaCutoff) discard;
#endif
#ifndef BLENDED
  base.a = 1.0;
#endif
  vec3 colour = lit(mix(base.rgb, HURT, vFlash), vPlace, normal) + glow * (1.0 - vFlash);
  gl_FragColor = vec4(fogged(colour, vPlace), base.a);
}
