// The image on a block's face: one of the game's textures, or an owned zone's own.

uniform mediump sampler2DArray images;
uniform mediump sampler2DArray textures[4];

in vec2 vImage;
// Which of `textures` has it, counted from 1; its layer there; and the width and height of pixel art, else 0.
#ifdef TEXTURES
flat in vec4 vTexture;
#else
const vec4 vTexture = vec4(0.0);
#endif
flat in vec4 vLook;

bool hasImage() {
  return vTexture.x > 0.5 || int(vLook.a + 0.5) == IMAGE;
}

// With premultiplied alpha.
vec4 imageColour() {
  if (vTexture.x < 0.5) return vec4(texture(images, vec3(vImage, floor(vLook.r * 255.0 + 0.5))).rgb, 1.0);
#ifdef TEXTURES
  vec2 across = dFdx(vImage);
  vec2 down = dFdy(vImage);
  vec3 at = vec3(vImage, vTexture.y);
  if (vTexture.z > 0.5) {
    // Pixel art is flat within each of its pixels, and blends over one pixel of the screen between two.
    vec2 texel = vImage * vTexture.zw;
    vec2 seam = floor(texel + 0.5);
    vec2 blur = clamp((abs(across) + abs(down)) * vTexture.zw, 0.0001, 1.0);
    at.xy = (seam + clamp((texel - seam) / blur, -0.5, 0.5)) / vTexture.zw;
  }
#endif
#ifdef TEXTURES_0
  if (vTexture.x < 1.5) return textureGrad(textures[0], at, across, down);
#endif
#ifdef TEXTURES_1
  if (vTexture.x < 2.5) return textureGrad(textures[1], at, across, down);
#endif
#ifdef TEXTURES_2
  if (vTexture.x < 3.5) return textureGrad(textures[2], at, across, down);
#endif
#ifdef TEXTURES_3
  if (vTexture.x < 4.5) return textureGrad(textures[3], at, across, down);
#endif
  return vec4(0.0);
}

// The block's own colour shows through its image.
vec3 opaqueColour() {
  if (!hasImage()) return vLook.rgb;
  vec4 image = imageColour();
  return image.rgb + vLook.rgb * (1.0 - image.a);
}
