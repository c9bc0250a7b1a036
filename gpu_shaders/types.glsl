/* The uniform blocks. Every member is a vec4 or a mat4, which all backends lay out alike. */

struct FrameData {
  mat4 view;
  mat4 projection;
  vec4 settings; /* Seconds, depth bias, 1 for a perspective view, unused. */
};

struct MaterialData {
  vec4 color;
  vec4 layer_u[4];     /* A row of the UV matrix, then the factor. */
  vec4 layer_v[4];     /* The other row, then the blend. */
  vec4 layer_a[4];     /* Checker: a colour and U repeats. Image: wrap, pixelated, premultiplied. */
  vec4 layer_b[4];     /* Checker: a colour and V repeats. Image: -1 for a cut-out, size. */
  vec4 uniforms[32];
};
