/* The uniform blocks. Every member is a vec4 or a mat4, which all backends lay out alike. */

struct FrameData {
  mat4 view;
  mat4 projection;
  vec4 settings; /* Seconds, depth bias, 1 for a perspective view, unused. */
};

struct LookData {
  vec4 color;
};
