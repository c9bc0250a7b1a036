/* A surface's colour: its layers from the bottom up, then its vertex colours. */

vec2 sn_layer_uvs[4];

/* Each pixel averages the squares under it, so that they fade to grey and never shimmer. */
vec4 sn_checker(int layer)
{
  vec2 cell = sn_layer_uvs[layer] * vec2(sn_material.layer_a[layer].w, sn_material.layer_b[layer].w);
  vec2 width = max(max(abs(dFdx(cell)), abs(dFdy(cell))), vec2(1e-4));
  vec2 before = abs(fract((cell - 0.5 * width) * 0.5) - 0.5);
  vec2 after = abs(fract((cell + 0.5 * width) * 0.5) - 0.5);
  vec2 wave = clamp(2.0 * (before - after) / width, -1.0, 1.0);
  float is_odd = 0.5 - 0.5 * wave.x * wave.y;
  return vec4(mix(sn_material.layer_a[layer].rgb, sn_material.layer_b[layer].rgb, is_odd), 1.0);
}

vec4 sn_image(int layer, sampler2D image)
{
  vec4 settings = sn_material.layer_a[layer];
  vec2 size = sn_material.layer_b[layer].yz;
  vec2 uv = sn_layer_uvs[layer];
  vec4 texel;
  if (settings.x < 0.5 && settings.y < 0.5) {
    texel = texture(image, uv);
  }
  else {
    /* Python cannot set a sampler on every version, so these modes filter by hand. */
    float footprint = max(length(dFdx(uv) * size), length(dFdy(uv) * size));
    int level = int(clamp(log2(max(footprint, 1.0)), 0.0, log2(max(size.x, size.y))));
    size = max(floor(size / exp2(float(level))), 1.0);
    uv = settings.x > 1.5 ? 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0) : uv;
    uv = settings.x > 0.5 ? uv : fract(uv);
    vec2 place = clamp(settings.y > 0.5 ? floor(uv * size) : uv * size - 0.5, vec2(0.0), size - 1.0);
    ivec2 low = ivec2(place);
    ivec2 high = min(low + 1, ivec2(size) - 1);
    vec2 weight = fract(place);
    texel = mix(
        mix(texelFetch(image, low, level), texelFetch(image, ivec2(high.x, low.y), level), weight.x),
        mix(texelFetch(image, ivec2(low.x, high.y), level), texelFetch(image, high, level), weight.x),
        weight.y);
  }
  return settings.z > 0.5 ? vec4(texel.rgb / max(texel.a, 1e-6), texel.a) : texel;
}

#define SN_CHECKER(layer, image) sn_checker(layer)
#define SN_IMAGE(layer, image) sn_image(layer, image)

/* A layer by itself, placed. One that does not exist is white. */
vec4 MyLayer(int layer)
{
#if SN_LAYERS > 0
  if (layer == 0) { return SN_LAYER_0(0, sn_image_0); }
#endif
#if SN_LAYERS > 1
  if (layer == 1) { return SN_LAYER_1(1, sn_image_1); }
#endif
#if SN_LAYERS > 2
  if (layer == 2) { return SN_LAYER_2(2, sn_image_2); }
#endif
#if SN_LAYERS > 3
  if (layer == 3) { return SN_LAYER_3(3, sn_image_3); }
#endif
  return vec4(1.0);
}

vec4 MySurface()
{
  vec4 color = sn_material.color;
  for (int layer = 0; layer < SN_LAYERS; layer++) {
    vec4 over = MyLayer(layer);
    float blend = sn_material.layer_v[layer].w; /* Mix, multiply, add, or multiply with no mask. */
    bool is_cutout = sn_material.layer_b[layer].x < 0.0;
    float amount = sn_material.layer_u[layer].w * (is_cutout || blend > 2.5 ? 1.0 : over.a);
    vec3 blended = blend < 0.5 ? over.rgb : color.rgb * over.rgb;
    blended = blend == 2.0 ? color.rgb + over.rgb : blended;
    color = vec4(mix(color.rgb, blended, amount), color.a * (is_cutout ? over.a : 1.0));
  }
#ifdef SN_VERTEX_COLORS
  color.rgb *= MyVertexColor.rgb;
#endif
  return color;
}
